#include "files/frame.h"

#include <filesystem>
#include <opencv2/imgproc.hpp>

namespace cellmat {
namespace {

bool has_colour(const cv::Mat& image) {
  if (image.channels() == 1) return false;
  const cv::Mat samples = image.reshape(1, static_cast<int>(image.total()));
  return cv::norm(samples.colRange(0, 2), samples.colRange(1, 3), cv::NORM_INF) > 0;
}

}  // namespace

cv::Mat Frame::numbers() const {
  return maximum == 0 ? pixels : pixels * (maximum / (pixels.depth() == CV_8U ? 255.0 : 65535.0));
}

void require_same_size(const Frame& frame, const std::string& other_path, const cv::Mat& other) {
  if (other.size() == frame.pixels.size()) return;
  throw cellular::InvalidArgument(cv::format(
      "'%s' is %dx%d but '%s' is %dx%d; they must have the same size", frame.path.c_str(),
      frame.pixels.cols, frame.pixels.rows, other_path.c_str(), other.cols, other.rows));
}

void require_within_limits(int width, int height) {
  using cellular::kMaxImagePixels, cellular::kMaxImageSide;
  if (std::max(width, height) <= kMaxImageSide && int64_t{width} * height <= kMaxImagePixels)
    return;
  throw cellular::InvalidArgument(cv::format("it is %dx%d; the limits are %d a side and %ld pixels",
                                             width, height, kMaxImageSide, kMaxImagePixels));
}

void drop_alpha(cv::Mat& image) {
  if (image.channels() == 2) cv::extractChannel(cv::Mat(image), image, 0);
  if (image.channels() == 4) cv::cvtColor(image, image, cv::COLOR_BGRA2BGR);
}

void make_plain(cv::Mat& image, cv::Mat& partner) {
  drop_alpha(image);
  drop_alpha(partner);
  if (has_colour(image) || has_colour(partner)) return;
  for (cv::Mat* each : {&image, &partner}) {
    if (each->channels() == 3) cv::extractChannel(cv::Mat(*each), *each, 0);
  }
}

cv::Mat3b colours_of(const cv::Mat& view, cellular::Levels levels) {
  const double gain = 255 / (levels.white - levels.black);
  cv::Mat colours;
  view.convertTo(colours, CV_8U, gain, -gain * levels.black);
  if (view.channels() == 1) cv::cvtColor(colours, colours, cv::COLOR_GRAY2BGR);
  return colours;
}

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

}  // namespace cellmat
