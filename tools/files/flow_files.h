// Flow as files: Middlebury's .flo and KITTI's .png, by the extension.
#pragma once

#include <opencv2/core.hpp>
#include <string>

namespace cellmat {

/// Unknown pixels are above 1e9.
cv::Mat2f read_flow(const std::string& path);
/// The same for the bytes of a .flo.
cv::Mat2f parse_flo(const std::string& path, std::string_view bytes);

std::string encode_flo(const cv::Mat2f& flow);
/// Throws an error that names `path` if the flow is too long for it.
cv::Mat kitti_image_of(const std::string& path, const cv::Mat2f& flow);

}  // namespace cellmat
