#pragma once

#include <opencv2/core.hpp>

namespace cv::cellmat {

/// Memory for one output. It is the caller's own array if that fits already. Otherwise the caller's
/// array is replaced only by `deliver`, so a call that fails loses nothing, even in place.
class Result {
 public:
  Result(const char* name, OutputArray output, Size size, int type);

  /// Empty if the caller passed noArray().
  const Mat& mat() const { return mat_; }

  void deliver() const;

 private:
  _OutputArray output_;
  Mat mat_;
};

}  // namespace cv::cellmat
