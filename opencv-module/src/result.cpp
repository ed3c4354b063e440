#include "result.hpp"

namespace cv::cellmat {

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
  if (output.isMat()) mat_ = output.getMat();
  mat_.create(size, type);
}

void Result::deliver() const {
  if (!output_.needed()) return;
  if (!output_.isMat()) return mat_.copyTo(output_);
  if (output_.getMatRef().data != mat_.data) output_.getMatRef() = mat_;
}

}  // namespace cv::cellmat
