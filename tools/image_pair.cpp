#include "image_pair.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "cellular/error.h"

namespace cellmat {
namespace {

template <class T>
bool has_colour(const cv::Mat_<cv::Vec<T, 3>>& image) {
  return std::any_of(image.begin(), image.end(), [](const auto& pixel) {
    return pixel[0] != pixel[1] || pixel[0] != pixel[2];
  });
}

bool has_colour(const cv::Mat& image) {
  if (image.channels() == 1) return false;
  if (image.depth() == CV_32F) return has_colour<float>(image);
  return image.depth() == CV_8U ? has_colour<uint8_t>(image) : has_colour<uint16_t>(image);
}

}  // namespace

void require_same_size(const std::string& path, const cv::Mat& image, const std::string& other_path,
                       const cv::Mat& other) {
  if (other.size() == image.size()) return;
  throw cellular::InvalidArgument(
      cv::format("'%s' is %dx%d but '%s' is %dx%d; they must have the same size", path.c_str(),
                 image.cols, image.rows, other_path.c_str(), other.cols, other.rows));
}

void make_plain(cv::Mat& image, cv::Mat& partner) {
  for (cv::Mat* each : {&image, &partner}) {
    if (each->channels() == 4) cv::cvtColor(*each, *each, cv::COLOR_BGRA2BGR);
  }
  if (has_colour(image) || has_colour(partner)) return;
  for (cv::Mat* each : {&image, &partner}) {
    if (each->channels() == 3) cv::extractChannel(cv::Mat(*each), *each, 0);
  }
}

cv::Mat3b colours_of(const cv::Mat& view, cellular::Levels levels) {
  const double gain = 255 / (levels.white - levels.black);
  cv::Mat colours;
  view.convertTo(colours, CV_8U, gain, -gain * levels.black);
  if (view.channels() != 3)
    cv::cvtColor(colours, colours, view.channels() == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_BGRA2BGR);
  return colours;
}

}  // namespace cellmat
