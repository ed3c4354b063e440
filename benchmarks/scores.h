// The measures of accuracy, as docs/benchmarks.md defines them. Shares are percentages.
#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace benchmark {

/// The share of the known (positive) pixels of `truth` where `disparity` is off by more than
/// `tolerance`, once its invalid (negative) pixels are filled.
double bad_pixels(const cv::Mat1f& disparity, const cv::Mat1f& truth, float tolerance);

/// The mean length of the error, over the pixels where no component of `truth` is above 1e9.
double endpoint_error(const cv::Mat2f& flow, const cv::Mat2f& truth);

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

double mean(const std::vector<double>& values);
double geometric_mean(const std::vector<double>& values);

}  // namespace benchmark
