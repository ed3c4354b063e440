// Disparity maps as files, in the formats of KITTI and Middlebury, and as point clouds.
#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <string>

namespace cellmat {

/// A PFM, or an image whose values are disparities times `scale`. For 16 bits that defaults to 256.
cv::Mat1f read_disparity(const std::string& path, std::optional<double> scale);

/// In the files below, a disparity under `lowest` is invalid. Here that is infinity.
std::string encode_pfm(const std::string& path, const cv::Mat1f& disparity, float lowest);

struct Calibration {
  double focal = 0;     ///< In pixels.
  double baseline = 0;  ///< Its unit is the points'.
  /// The left view's principal point; by default, its middle.
  std::optional<double> cx{};
  std::optional<double> cy{};
  double offset = 0;  ///< The right view's cx less the left's: Middlebury's doffs.
};

/// A binary PLY of coloured points: x rightwards, y downwards and z away from the left camera. It
/// leaves out invalid pixels, and those at or beyond infinity.
std::string encode_cloud(const cv::Mat1f& disparity, float lowest, const cv::Mat3b& colours,
                         const Calibration& calibration);

}  // namespace cellmat
