#pragma once

#include <opencv2/core.hpp>
#include <string_view>

namespace cellmat {

/// OpenCV misreads some kinds of TIFF, and damaged ones, without a word. This throws
/// InvalidArgument for those, and drops the alpha that it gives CMYK. Any other format is left
/// alone.
void check_tiff(std::string_view bytes, cv::Mat& decoded);

}  // namespace cellmat
