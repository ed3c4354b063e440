// Flow as files: Middlebury's .flo and KITTI's .png, by the extension.
#pragma once

#include <opencv2/core.hpp>
#include <string>

namespace cellmat {

/// Throws unless it ends in one of the two.
void require_flow_name(const std::string& path);

/// Unknown pixels are above 1e9.
cv::Mat2f read_flow(const std::string& path);
/// The same for the bytes of a .flo.
cv::Mat2f parse_flo(const std::string& path, std::string_view bytes);

std::string encode_flow(const std::string& path, const cv::Mat2f& flow);

}  // namespace cellmat
