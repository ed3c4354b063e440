// Two images of one scene, as the core takes them.
#pragma once

#include <opencv2/core.hpp>
#include <string>

namespace cellmat {

/// Throws an error that names both files.
void require_same_size(const std::string& path, const cv::Mat& image, const std::string& other_path,
                       const cv::Mat& other);

/// Drops alpha, and makes the two grey if neither has any colour. Grey with alpha, or with a
/// palette, is read as colour, and should give what the plain file does. They may be one image.
void make_plain(cv::Mat& image, cv::Mat& partner);

/// The highest 8 bits that the two use.
cv::Mat to_eight_bits(const cv::Mat& image, const cv::Mat& partner);

/// In 8 bits, with no alpha.
cv::Mat3b colours_of(const cv::Mat& view);

/// The core takes 16 bits only as grey.
inline cv::Mat for_the_core(const cv::Mat& image, const cv::Mat& partner) {
  return image.channels() == 1 ? image : to_eight_bits(image, partner);
}

}  // namespace cellmat
