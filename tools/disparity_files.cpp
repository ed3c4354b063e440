#include "disparity_files.h"

#include <bit>
#include <limits>

#include "cellular/error.h"
#include "cellular/stereo.h"
#include "image_files.h"

namespace cellmat {

cv::Mat1f read_disparity(const std::string& path, std::optional<double> scale) {
  const cv::Mat image = read_any_image(path);
  if (image.channels() != 1)
    throw cellular::InvalidArgument("'" + path + "' has colour, so it holds no disparities");
  if (image.depth() == CV_8U && !scale) {
    throw cellular::InvalidArgument(
        "'" + path + "' has 8 bits; say with --truth-scale how many levels make a pixel");
  }
  cv::Mat1f disparity;
  image.convertTo(
      disparity, CV_32F,
      1 / scale.value_or(image.depth() == CV_16U ? cellular::DisparityEncoding().scale : 1));
  return disparity;
}

std::string encode_pfm(const std::string& path, const cv::Mat1f& disparity, float lowest) {
  cv::Mat1f marked = disparity.clone();
  marked.setTo(std::numeric_limits<double>::infinity(), disparity < lowest);
  return encode_image(path, marked);
}

std::string encode_cloud(const cv::Mat1f& disparity, float lowest, const cv::Mat3b& colours,
                         const Calibration& calibration) {
  static_assert(std::endian::native == std::endian::little);
  const double cx = calibration.cx.value_or((disparity.cols - 1) / 2.0);
  const double cy = calibration.cy.value_or((disparity.rows - 1) / 2.0);
  std::string points;
  size_t count = 0;
  for (int y = 0; y < disparity.rows; ++y) {
    for (int x = 0; x < disparity.cols; ++x) {
      const double parallax = disparity(y, x) + calibration.offset;
      if (disparity(y, x) < lowest || parallax <= 0) continue;
      const cv::Vec3f point =
          cv::Vec3d(x - cx, y - cy, calibration.focal) * (calibration.baseline / parallax);
      points.append(reinterpret_cast<const char*>(point.val), sizeof point.val);
      for (const int channel : {2, 1, 0}) points += static_cast<char>(colours(y, x)[channel]);
      ++count;
    }
  }
  return "ply\nformat binary_little_endian 1.0\nelement vertex " + std::to_string(count) +
         "\nproperty float x\nproperty float y\nproperty float z\n"
         "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n" +
         points;
}

}  // namespace cellmat
