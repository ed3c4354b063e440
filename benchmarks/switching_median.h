#pragma once

#include <opencv2/core.hpp>

namespace benchmark {

/// The classic answer to salt and pepper, which OpenCV lacks. A black or white pixel takes the
/// median of the smallest window, up to 7x7, whose median is neither; failing that, the last one's.
void switching_median(const cv::Mat1b& noisy, cv::Mat1b& result);

}  // namespace benchmark
