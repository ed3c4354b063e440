#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace cv {
class VideoCapture;
}

namespace cellmat {

/// The frames of an image, a folder of images or a video. Every failure throws a one-line message
/// with the path.
class Reel {
 public:
  explicit Reel(const std::string& path);
  explicit Reel(std::vector<std::string> images);
  ~Reel();

  bool is_video() const { return video_ != nullptr; }
  size_t frames() const { return frames_; }
  /// The file that a frame is in.
  const std::string& path(size_t frame) const { return paths_[is_video() ? 0 : frame]; }

  /// `name`, with the frame's number in place of its last %d or %04d; for an image that was named
  /// by itself, or an empty name, just `name`. Throws InvalidArgument if several frames would share
  /// it.
  std::string numbered(const std::string& name, size_t frame) const;

  /// A video's frames must be read in rising order, and are 8-bit BGR.
  cv::Mat read(size_t frame);

 private:
  std::vector<std::string> paths_;
  bool is_folder_ = true;
  size_t frames_ = 0;
  std::unique_ptr<cv::VideoCapture> video_;
  size_t next_ = 0;
};

}  // namespace cellmat
