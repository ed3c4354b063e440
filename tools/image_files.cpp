#include "image_files.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <opencv2/imgcodecs.hpp>

#include "captured_stderr.h"
#include "cellular/error.h"
#include "cellular/files.h"
#include "decoding.h"
#include "text.h"

namespace cellmat {
namespace {

[[noreturn]] void fail(const char* verb, const std::string& path, const std::string& cause) {
  throw cellular::FileError(std::string("cannot ") + verb + " '" + path + "': " + cause);
}

// OpenCV counts a buffer's bytes in an int.
constexpr size_t kMaxImageFileBytes = 2'000'000'000;
constexpr double kTrialGrey = 100;
constexpr int kTrialSide = 64;  // JPEG 2000 refuses much less.

// Empty on failure.
std::vector<uchar> encode(const std::string& extension, const cv::Mat& image) try {
  const CapturedStderr silence;
  std::vector<uchar> bytes;
  // Else a TIFF of colour floats is compressed with loss.
  const std::vector<int> uncompressed{cv::IMWRITE_TIFF_COMPRESSION, 1};
  const std::vector<int> settings = image.type() == CV_32FC3 ? uncompressed : std::vector<int>();
  return cv::imencode(extension, image, bytes, settings) ? bytes : std::vector<uchar>();
} catch (const cv::Exception&) {
  return {};
}

}  // namespace

cv::Mat read_any_image(const std::string& path) try {
  return decode_image(cellular::read_file(path, kMaxImageFileBytes));
} catch (const cellular::InvalidArgument& error) {
  fail("read", path, error.what());
}

cv::Mat read_image(const std::string& path) {
  cv::Mat image = read_any_image(path);
  if (image.depth() != CV_8U && image.depth() != CV_16U) {
    fail("read", path, "its values must be unsigned integers of 8 or 16 bits");
  }
  return image;
}

cv::Mat read_frame(const std::string& path) {
  cv::Mat image = read_any_image(path);
  if (image.depth() != CV_8U && image.depth() != CV_16U) image.convertTo(image, CV_32F);
  return image;
}

std::string encode_image(const std::string& path, const cv::Mat& image) {
  require_image_format(path, image.type());
  const std::vector<uchar> bytes = encode(extension_of(path), image);
  if (bytes.empty()) {
    fail("write", path,
         cv::format("its format cannot hold %dx%d pixels; try .png", image.cols, image.rows));
  }
  return {bytes.begin(), bytes.end()};
}

void require_image_format(const std::string& path, int type) {
  if (path.empty()) return;
  if (!cv::haveImageWriter(path)) fail("write", path, "its extension names no image format");
  // OpenCV clips what a format cannot hold, without a word.
  const cv::Mat trial(kTrialSide, kTrialSide, type, cv::Scalar::all(kTrialGrey));
  const std::vector<uchar> bytes = encode(extension_of(path), trial);
  const cv::Mat kept = bytes.empty() ? cv::Mat() : decode_image({bytes.begin(), bytes.end()});
  if (kept.empty() || kept.depth() != trial.depth() || kept.channels() < trial.channels() ||
      std::abs(cv::mean(kept)[0] - kTrialGrey) > kTrialGrey / 4) {
    fail("write", path,
         cv::format("its format cannot hold %zu bits with %d channel(s); try %s",
                    8 * trial.elemSize1(), trial.channels(),
                    trial.depth() == CV_32F ? ".tiff" : ".png"));
  }
}

std::vector<std::string> list_images(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> images;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    // By extension too, so that a damaged image is an error and not an omission.
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!entry.is_regular_file() || is_hidden) continue;
    if (cv::haveImageWriter(entry.path().filename()) || cv::haveImageReader(entry.path())) {
      images.push_back(entry.path());
    }
  }
  if (images.empty()) {
    fail("read", path, "the folder has no images; videos must be named one by one");
  }
  std::sort(images.begin(), images.end(), [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return images;
}

}  // namespace cellmat
