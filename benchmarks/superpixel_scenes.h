// What the superpixels' benchmarks share.
#pragma once

#include "cellular/superpixels.h"
#include "harness.h"

namespace benchmark {

struct SegmentedScene {
  cv::Mat3b image;
  std::vector<cv::Mat1i> truths;

  static SegmentedScene read(const Path& folder);
};

/// It reads `image` when it runs, so the pixels may change between runs.
Method spasm(const std::string& name, const cv::Mat& image,
             const cellular::SuperpixelOptions& options, const cellular::Execution& execution);

}  // namespace benchmark
