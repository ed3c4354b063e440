// Images as the core takes them.
#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "cellular/stack_filter.h"
#include "files/frame.h"
#include "views.hpp"

namespace cellmat {

/// Whether it is in a format of YUV that `image_in` takes.
bool is_core_yuv(const Frame& frame);
cellular::Image image_in(const Frame& frame);
/// The core takes no grey with alpha, so that becomes BGRA.
cv::Mat without_grey_alpha(const cv::Mat& pixels);

/// `format`, with the image's channels, of which by default all but alpha are selected. Throws if
/// the image has values beyond the format's depth.
cellular::SampleFormat format_for(const Frame& frame, cellular::SampleFormat format);

/// Calls f with a view of each image, which all have the depth of the first.
template <class F, class... Others>
void with_views(const F& f, const cv::Mat& first, const Others&... others) {
  using cv::cellmat::viewOf;
  if (first.depth() == CV_8U) {
    f(viewOf<uint8_t>(first), viewOf<uint8_t>(others)...);
  } else if (first.depth() == CV_16U) {
    f(viewOf<uint16_t>(first), viewOf<uint16_t>(others)...);
  } else {
    f(viewOf<float>(first), viewOf<float>(others)...);
  }
}

}  // namespace cellmat
