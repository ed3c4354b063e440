// The standard scores of superpixels, as docs/benchmarks.md defines them. Shares are percentages.
#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace cellmat {

/// The 4-connected pieces of a labelling, numbered from 0.
struct Regions {
  cv::Mat1i labels;
  int count = 0;
};
Regions connected_regions(const cv::Mat1i& labels);

/// The share of pixels that lie in their region's majority segment.
double segmentation_accuracy(const Regions& regions, const cv::Mat1i& truth);

/// The share of pixels whose label differs from the right or the lower neighbour's.
double contour_density(const cv::Mat1i& labels);

/// The share of the truth's contour pixels that have one of `labels` in their 5x5 window.
double contour_recall(const cv::Mat1i& labels, const cv::Mat1i& truth);

/// The mean distance of a pixel's colour from the mean colour of its region.
double color_deviation(const Regions& regions, const cv::Mat3b& image);

struct SuperpixelScores {
  int regions = 0;
  double accuracy = 0;  ///< This and the next are the means over the truths.
  double recall = 0;
  double contour_density = 0;
  double color_deviation = 0;
};

/// All of those, on the connected regions of `labels`.
SuperpixelScores score_superpixels(const cv::Mat1i& labels, const cv::Mat3b& image,
                                   const std::vector<cv::Mat1i>& truths);

}  // namespace cellmat
