#include "commands/samples.h"

#include <cmath>

#include "cellular/error.h"

namespace cellmat {

cellular::SampleFormat format_for(const Frame& frame, cellular::SampleFormat format) {
  const cv::Mat& image = frame.pixels;
  if (frame.maximum != 0 && format.depth != 0)
    format.depth = cellular::kMaxDepth;  // It was stretched.
  format.channels = image.channels();
  const int colours = image.channels() < 3 ? 1 : 3;
  if (format.filtered == cellular::SampleFormat().filtered) format.filtered = (1U << colours) - 1;
  const bool is_too_deep = format.depth > 8 && frame.maximum == 0;
  if (image.depth() == CV_8U && (is_too_deep || format.high_bits)) {
    throw cellular::InvalidArgument(cv::format("%s has no effect on '%s', which has 8 bits",
                                               is_too_deep ? "--depth" : "--high-bits",
                                               frame.path.c_str()));
  }
  validate(format);
  const cv::Mat colour_values =
      image.reshape(1, static_cast<int>(image.total())).colRange(0, colours);
  const double highest = image.depth() == CV_8U ? 0 : cv::norm(colour_values, cv::NORM_INF);
  if (format.depth != 0 && highest >= std::ldexp(1, format.depth)) {
    throw cellular::InvalidArgument(
        cv::format("cannot use '%s': it has the value %.0f, but --depth is %d", frame.path.c_str(),
                   highest, format.depth));
  }
  return format;
}

}  // namespace cellmat
