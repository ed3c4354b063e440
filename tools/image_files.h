// Image files, through OpenCV. Every failure throws a one-line message with the path.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cellular/stack_filter.h"
#include "views.hpp"

namespace cellmat {

/// With the depth and the channels that the file has.
cv::Mat read_any_image(const std::string& path);
/// 8 or 16 bits, with the channels that the file has.
cv::Mat read_image(const std::string& path);

/// In the format that the extension names.
std::string encode_image(const std::string& path, const cv::Mat& image);

/// Throws, before the work, as `encode_image` would for this type. An empty name is skipped.
void require_image_format(const std::string& path, int type);

/// The images in a folder, by name with 9 before 10; or just `path`, if it is not a folder.
std::vector<std::string> list_images(const std::string& path);

/// `format`, with the image's channels, of which all but alpha are selected. Throws if the image
/// has values beyond the format's depth.
cellular::SampleFormat format_for(const cv::Mat& image, const std::string& path,
                                  cellular::SampleFormat format);

/// Calls f with a view of each image, which all have the depth of the first.
template <class F, class... Others>
void with_views(const F& f, const cv::Mat& first, const Others&... others) {
  using cv::cellmat::viewOf;
  if (first.depth() == CV_8U) {
    f(viewOf<uint8_t>(first), viewOf<uint8_t>(others)...);
  } else {
    f(viewOf<uint16_t>(first), viewOf<uint16_t>(others)...);
  }
}

}  // namespace cellmat
