#include "arrays.hpp"

namespace cv::cellmat {
namespace {

// An OpenCV that was built without CUDA can wrap the caller's device memory, but has none to give.
cuda::GpuMat allocateOnDevice(const char* name, Size size, int type) try {
  return {size, type};
} catch (const Exception& cause) {
  CV_Error_(cause.code, ("%s must be a %dx%d GpuMat of %s, and none can be made: %s", name,
                         size.width, size.height, typeToString(type).c_str(), cause.err.c_str()));
}

}  // namespace

void Array::hold(const cuda::GpuMat& device) {
  device_ = device;
  if (!device.empty()) mat_ = Mat(device.size(), device.type(), device.data, device.step);
}

Input::Input(InputArray array) {
  // getGpuMat() raises in an OpenCV without CUDA.
  if (array.isGpuMat()) {
    hold(*static_cast<const cuda::GpuMat*>(array.getObj()));
    return;
  }
  if (array.isUMat()) mapped_ = array.getUMat();
  mat_ = array.getMat();
}

Input Input::clone() const { return isOnDevice() ? Input(device_.clone()) : Input(mat_.clone()); }

Mat Input::download() const { return isOnDevice() ? Mat(device_) : mat_; }

Result::Result(const char* name, OutputArray output, Size size, int type) : output_(output) {
  if (!output.needed()) return;
  if (output.fixedType() && output.type() != type) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("%s is fixed as %s; it must be %s", name, typeToString(output.type()).c_str(),
               typeToString(type).c_str()));
  }
  if (output.fixedSize() && output.size() != size) {
    CV_Error_(Error::StsBadSize, ("%s is fixed at %dx%d; it must be %dx%d", name, output.cols(),
                                  output.rows(), size.width, size.height));
  }
  const bool fits =
      !output.empty() && output.dims() == 2 && output.size() == size && output.type() == type;
  if (output.isGpuMat()) {
    hold(fits ? output.getGpuMatRef() : allocateOnDevice(name, size, type));
  } else if (output.isUMat()) {
    mapped_ = fits ? output.getUMatRef() : UMat(size, type);
    mat_ = mapped_.getMat(ACCESS_RW);
  } else {
    mat_ = fits && output.isMat() ? output.getMat() : Mat(size, type);
  }
}

void Result::deliver() {
  if (output_.isGpuMat()) {
    if (output_.getGpuMatRef().data != device_.data) output_.getGpuMatRef() = device_;
  } else if (output_.isUMat()) {
    mat_.release();
    if (output_.getUMatRef().u != mapped_.u) output_.getUMatRef() = mapped_;
  } else if (output_.isMat()) {
    if (output_.getMatRef().data != mat_.data) output_.getMatRef() = mat_;
  } else if (output_.needed()) {
    mat_.copyTo(output_);
  }
}

void deliverRows(const Mat& rows, OutputArray output) {
  if (!output.needed()) return;
  if (rows.empty()) return output.release();
  const bool takesRows = output.fixedType() && output.channels() == rows.cols;
  (takesRows ? rows.reshape(rows.cols) : rows).copyTo(output);
}

}  // namespace cv::cellmat
