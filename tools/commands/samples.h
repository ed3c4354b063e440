// Images as the stack filters take them.
#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "cellular/stack_filter.h"
#include "files/frame.h"
#include "views.hpp"

namespace cellmat {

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
