#include "files/disparity_files.h"

#include <bit>
#include <cmath>

#include "cellular/error.h"
#include "cellular/stereo.h"
#include "files/footage.h"

namespace cellmat {

cv::Mat1f read_disparity(const std::string& path, std::optional<double> scale,
                         const std::string& scale_flag) {
  // Editors often save grey as colour.
  std::vector<cv::Mat> channels;
  cv::split(read_image(path).numbers(), channels);
  const cv::Mat& image = channels.front();
  if (channels.size() >= 3 && cv::countNonZero((image != channels[1]) | (image != channels[2])) > 0)
    throw cellular::InvalidArgument("'" + path + "' has colour, so it holds no disparities");
  if (image.depth() == CV_8U && !scale && !scale_flag.empty()) {
    throw cellular::InvalidArgument("'" + path + "' has 8 bits; say with " + scale_flag +
                                    " how many levels make a pixel");
  }
  cv::Mat1f disparity;
  image.convertTo(
      disparity, CV_32F,
      1 / scale.value_or(image.depth() == CV_16U ? cellular::DisparityEncoding().scale : 1));
  return disparity;
}

std::string encode_cloud(const cv::Mat1f& depth, const cv::Mat3b& colours,
                         const cellular::StereoGeometry& geometry) {
  static_assert(std::endian::native == std::endian::little);
  std::string points;
  size_t count = 0;
  const cv::Point2d centre(geometry.cx.value(), geometry.cy.value());
  for (int y = 0; y < depth.rows; ++y) {
    for (int x = 0; x < depth.cols; ++x) {
      if (std::isnan(depth(y, x))) continue;
      const cv::Point2d aside = (cv::Point2d(x, y) - centre) * (depth(y, x) / geometry.focal);
      const cv::Vec3f point(aside.x, aside.y, depth(y, x));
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
