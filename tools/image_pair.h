// Two images of one scene, as the core takes them.
#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "cellular/image.h"

namespace cellmat {

/// Throws an error that names both files.
void require_same_size(const std::string& path, const cv::Mat& image, const std::string& other_path,
                       const cv::Mat& other);

/// Drops alpha, and makes the two grey if neither has any colour. Grey with alpha, or with a
/// palette, is read as colour, and should give what the plain file does. They may be one image.
void make_plain(cv::Mat& image, cv::Mat& partner);

/// In 8 bits, with no alpha.
cv::Mat3b colours_of(const cv::Mat& view, cellular::Levels levels);

}  // namespace cellmat
