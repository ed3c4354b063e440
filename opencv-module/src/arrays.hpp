// The caller's arrays, of any kind, as memory on the host or on a GPU.
#pragma once

#include <opencv2/core/cuda.hpp>

#include "views.hpp"

namespace cv::cellmat {

class Array {
 public:
  /// For an array on a GPU it is only a header, whose data the host must not touch.
  const Mat& mat() const { return mat_; }
  bool isOnDevice() const { return !device_.empty(); }

  template <class T>
  cellular::View<T> view() const {
    cellular::View<T> view = viewOf<T>(mat_);
    view.memory = memory();
    return view;
  }

  /// Raises, with `name`, unless it is a picture that the core can read.
  cellular::Image image(const char* name) const {
    cellular::Image image = imageOf(name, mat_);
    image.memory = memory();
    return image;
  }

 protected:
  cellular::Memory memory() const {
    return isOnDevice() ? cellular::Memory::device : cellular::Memory::host;
  }
  void hold(const cuda::GpuMat& device);

  // An input that is also the output is replaced while it is still in use, so these keep it.
  UMat mapped_;
  cuda::GpuMat device_;
  Mat mat_;
};

class Input : public Array {
 public:
  explicit Input(InputArray array);

  /// In memory of its own.
  Input clone() const;
  /// The values, on the host.
  Mat download() const;
};

/// Memory for one output. It is the caller's own array if that fits already. Otherwise the caller's
/// array is replaced only by `deliver`, so a call that fails loses nothing, even in place. It is
/// empty if the caller passed noArray().
class Result : public Array {
 public:
  Result(const char* name, OutputArray output, Size size, int type);

  void deliver();

 private:
  _OutputArray output_;
};

/// Copies a table. A vector of points or of Vec takes each row as one element.
void deliverRows(const Mat& rows, OutputArray output);

}  // namespace cv::cellmat
