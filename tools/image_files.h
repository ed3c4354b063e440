// Image files, through OpenCV. Every failure throws a one-line message with the path.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace cellmat {

/// With the depth and the channels that the file has.
cv::Mat read_any_image(const std::string& path);
/// 8 or 16 bits, with the channels that the file has.
cv::Mat read_image(const std::string& path);
/// As stereo, flow and superpixels take it: what has neither 8 nor 16 bits becomes floats.
cv::Mat read_frame(const std::string& path);

/// In the format that the extension names.
std::string encode_image(const std::string& path, const cv::Mat& image);

/// Throws, before the work, as `encode_image` would for this type. An empty name is skipped.
void require_image_format(const std::string& path, int type);

/// The images in a folder, by name with 9 before 10; or just `path`, if it is not a folder.
std::vector<std::string> list_images(const std::string& path);

}  // namespace cellmat
