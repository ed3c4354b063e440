#include "samples.h"

#include <cmath>
#include <opencv2/imgcodecs.hpp>

#include "cellular/error.h"
#include "image_files.h"

namespace cellmat {

cellular::SampleFormat format_for(const cv::Mat& image, const std::string& path,
                                  cellular::SampleFormat format) {
  format.channels = image.channels();
  const int colours = image.channels() == 4 ? 3 : image.channels();
  format.filtered = (1U << colours) - 1;
  validate(format);
  const cv::Mat colour_values =
      image.reshape(1, static_cast<int>(image.total())).colRange(0, colours);
  const double highest = image.depth() == CV_8U ? 0 : cv::norm(colour_values, cv::NORM_INF);
  if (format.depth != 0 && highest >= std::ldexp(1, format.depth)) {
    throw cellular::InvalidArgument(
        cv::format("cannot use '%s': it has the value %.0f, but --depth is %d", path.c_str(),
                   highest, format.depth));
  }
  return format;
}

std::string encode_samples(const std::string& path, const cv::Mat& image) {
  constexpr int kUncompressed = 1;
  std::string file = encode_image(path, image);
  const bool is_tiff = file.starts_with("II") || file.starts_with("MM");
  std::vector<uchar> bytes;
  if (image.type() == CV_32FC3 && is_tiff &&
      cv::imencode(".tiff", image, bytes, {cv::IMWRITE_TIFF_COMPRESSION, kUncompressed})) {
    file.assign(bytes.begin(), bytes.end());
  }
  return file;
}

}  // namespace cellmat
