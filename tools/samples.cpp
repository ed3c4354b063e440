#include "samples.h"

#include <cmath>
#include <iostream>
#include <utility>

#include "cellular/error.h"
#include "text.h"

namespace cellmat {

cellular::SampleFormat format_for(const cv::Mat& image, const std::string& path,
                                  cellular::SampleFormat format) {
  format.channels = image.channels();
  const int colours = image.channels() == 4 ? 3 : image.channels();
  format.filtered = (1U << colours) - 1;
  const cv::Mat colour_values =
      image.reshape(1, static_cast<int>(image.total())).colRange(0, colours);
  const double highest = image.depth() == CV_8U ? 0 : cv::norm(colour_values, cv::NORM_INF);
  if (highest >= std::ldexp(1, format.depth)) {
    throw cellular::InvalidArgument(
        cv::format("cannot use '%s': it has the value %.0f, but --depth is %d", path.c_str(),
                   highest, format.depth));
  }
  constexpr int kTwelveBitWhite = 4095;
  static bool has_warned = false;
  if (format.depth == 16 && highest > 0 && highest <= kTwelveBitWhite &&
      !std::exchange(has_warned, true)) {
    std::cerr << "cellmat: warning: '" << printable(path) << "' has 16 bits but no value above "
              << highest << "; if it holds 10- or 12-bit data, set --depth\n";
  }
  return format;
}

}  // namespace cellmat
