#include "decoding.h"

#include <opencv2/imgcodecs.hpp>
#include <utility>

#include "captured_stderr.h"
#include "cellular/error.h"
#include "cellular/image.h"
#include "tiff_check.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

// Twice what a PNG of one colour can hold.
constexpr int64_t kMostPixelsInAByte = 1 << 14;
// A file of any length may claim this many.
constexpr int64_t kHarmlessPixels = 1 << 22;

// OpenCV has no call for a header alone. It does allocate the image before it decodes any of it.
class SizeGuard : cv::MatAllocator {
 public:
  explicit SizeGuard(size_t file_bytes) : file_bytes_(static_cast<int64_t>(file_bytes)) {
    cv::Mat::setDefaultAllocator(this);
  }
  SizeGuard(const SizeGuard&) = delete;
  SizeGuard& operator=(const SizeGuard&) = delete;
  ~SizeGuard() override { cv::Mat::setDefaultAllocator(usual_); }

 private:
  void check(int width, int height) const {
    const int64_t pixels = int64_t{width} * height;
    if (std::max(width, height) > cellular::kMaxImageSide || pixels > cellular::kMaxImagePixels) {
      throw InvalidArgument(cv::format("it is %dx%d; the limits are %d a side and %ld pixels",
                                       width, height, cellular::kMaxImageSide,
                                       cellular::kMaxImagePixels));
    }
    if (pixels > kHarmlessPixels && pixels > file_bytes_ * kMostPixelsInAByte) {
      throw InvalidArgument(
          cv::format("it claims %dx%d pixels but has only %ld bytes", width, height, file_bytes_));
    }
  }

  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, size_t* steps,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    // Later ones are the decoder's own buffers.
    if (dimensions == 2 && !std::exchange(has_checked_, true)) check(sizes[1], sizes[0]);
    return usual_->allocate(dimensions, sizes, type, data, steps, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access,
                cv::UMatUsageFlags usage) const override {
    return usual_->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { usual_->deallocate(data); }

  cv::MatAllocator* usual_ = cv::Mat::getDefaultAllocator();
  int64_t file_bytes_;
  mutable bool has_checked_ = false;
};

}  // namespace

cv::Mat decode_image(std::string bytes) try {
  // OpenCV takes a JPEG that is cut short for a whole one. At an end marker, libjpeg complains.
  const bool is_jpeg = bytes.starts_with("\xFF\xD8");
  if (is_jpeg) bytes += "\xFF\xD9";
  const CapturedStderr complaints;
  const SizeGuard guard(bytes.size());
  // Only the second keeps alpha, and only the first heeds the orientation.
  cv::Mat image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                               is_jpeg ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED);
  if (image.empty()) throw InvalidArgument("it is not an image, or is damaged");
  if (complaints.text().find("premature end") != std::string::npos) {
    throw InvalidArgument("it is a JPEG that is cut short or damaged");
  }
  check_tiff(bytes, image);
  return image;
} catch (const cv::Exception& error) {
  if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
  if (error.func != "validateInputImageSize")
    throw InvalidArgument("it is not an image, or is damaged");
  throw InvalidArgument(cv::format("its size is beyond the limits of %d a side and %ld pixels",
                                   cellular::kMaxImageSide, cellular::kMaxImagePixels));
}

}  // namespace cellmat
