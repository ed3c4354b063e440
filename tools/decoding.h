// From the bytes of an image file to its pixels.
#pragma once

#include <opencv2/core.hpp>
#include <string>

namespace cellmat {

/// With the depth and the channels that the file has, and a JPEG turned as viewers show it. Throws
/// InvalidArgument with the cause; for a size beyond the limits, before any memory is taken.
cv::Mat decode_image(std::string bytes);

}  // namespace cellmat
