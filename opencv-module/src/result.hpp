#pragma once

#include <opencv2/core.hpp>

namespace cv::cellmat {

struct UMatReference {
  UMat reference;
};

/// An input as a Mat. A UMat that is also the output is replaced while this still maps it, so this
/// holds it until the Mat has let go.
struct Input : private UMatReference, public Mat {
  explicit Input(InputArray array)
      : UMatReference{array.isUMat() ? array.getUMat() : UMat()}, Mat(array.getMat()) {}
};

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
