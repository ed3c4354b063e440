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

double mean(const std::vector<double>& values);
double geometric_mean(const std::vector<double>& values);

}  // namespace benchmark
