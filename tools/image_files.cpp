#include "image_files.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <utility>

#include "cellular/error.h"
#include "cellular/files.h"
#include "options.h"
#include "silent_stderr.h"

namespace cellmat {
namespace {

[[noreturn]] void fail(const char* verb, const std::string& path, const std::string& cause) {
  throw cellular::FileError(std::string("cannot ") + verb + " '" + path + "': " + cause);
}

// Empty on failure.
cv::Mat decode(cv::InputArray bytes) try {
  const SilentStderr silence;
  return cv::imdecode(bytes, cv::IMREAD_UNCHANGED);
} catch (const cv::Exception&) {
  return {};
}

// Empty on failure.
std::vector<uchar> encode(const std::string& extension, const cv::Mat& image) try {
  const SilentStderr silence;
  std::vector<uchar> bytes;
  return cv::imencode(extension, image, bytes) ? bytes : std::vector<uchar>();
} catch (const cv::Exception&) {
  return {};
}

bool has_alpha(const cv::Mat& image) { return image.channels() % 2 == 0; }

}  // namespace

cv::Mat read_any_image(const std::string& path) {
  std::string bytes = cellular::read_file(path, INT_MAX);
  cv::Mat image = decode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()));
  if (image.empty()) fail("read", path, "it is not an image, or is damaged");
  return image;
}

cv::Mat read_image(const std::string& path) {
  cv::Mat image = read_any_image(path);
  if (image.depth() != CV_8U && image.depth() != CV_16U) {
    fail("read", path, "its values must be unsigned integers of 8 or 16 bits");
  }
  return image;
}

std::string encode_image(const std::string& path, const cv::Mat& image) {
  if (!cv::haveImageWriter(path)) fail("write", path, "its extension names no image format");
  const std::vector<uchar> bytes = encode(std::filesystem::path(path).extension(), image);
  // OpenCV clips what a format cannot hold, without a word.
  const cv::Mat kept = decode(bytes);
  if (kept.empty() || kept.depth() != image.depth() || kept.channels() < image.channels()) {
    fail("write", path,
         cv::format("its format cannot hold %zu bits with %d channel(s); try .png",
                    8 * image.elemSize1(), image.channels()));
  }
  return {bytes.begin(), bytes.end()};
}

void require_image_format(const std::string& path, int type) {
  if (!path.empty()) encode_image(path, cv::Mat::zeros(64, 64, type));
}

std::vector<std::string> list_images(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> images;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    // By extension, so that a damaged image is an error and not an omission.
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.is_regular_file() && !is_hidden && cv::haveImageWriter(entry.path().filename())) {
      images.push_back(entry.path());
    }
  }
  if (images.empty())
    fail("read", path, "the folder has no images; videos must be named one by one");
  std::sort(images.begin(), images.end(), [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return images;
}

cellular::SampleFormat format_for(const cv::Mat& image, const std::string& path,
                                  cellular::SampleFormat format) {
  format.channels = image.channels();
  const int colours = image.channels() - (has_alpha(image) ? 1 : 0);
  format.filtered = (1U << colours) - 1;
  const cv::Mat colour_values =
      image.reshape(1, static_cast<int>(image.total())).colRange(0, colours);
  const double highest = image.depth() == CV_8U ? 0 : cv::norm(colour_values, cv::NORM_INF);
  if (highest >= std::ldexp(1, format.depth)) {
    fail("use", path,
         cv::format("it has the value %.0f, but --depth is %d", highest, format.depth));
  }
  constexpr int kTwelveBitWhite = 4095;
  static bool has_warned = false;
  if (format.depth == 16 && highest > 0 && highest <= kTwelveBitWhite &&
      !std::exchange(has_warned, true)) {
    std::cerr << "cellmat: warning: '" << printable(path) << "' has 16 bits but no value above "
              << highest << "; if it holds 10- or 12-bit data, set --depth\n";
  }
  return format;
}

}  // namespace cellmat
