// Disparity maps as files, in the formats of KITTI and Middlebury, and as point clouds.
#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <string>

#include "cellular/disparity.h"

namespace cellmat {

/// A PFM, or an image whose values are disparities times `scale`. For 16 bits that defaults to 256.
/// For 8 bits it is demanded in the name of `scale_flag`, or is 1 if that is empty.
cv::Mat1f read_disparity(const std::string& path, std::optional<double> scale,
                         const std::string& scale_flag);

/// A binary PLY of coloured points, one for each pixel whose depth is not NaN.
std::string encode_cloud(const cv::Mat1f& depth, const cv::Mat3b& colours,
                         const cellular::StereoGeometry& geometry);

}  // namespace cellmat
