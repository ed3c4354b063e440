#include "reel.h"

#include <filesystem>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "cellular/error.h"
#include "cellular/files.h"
#include "image_files.h"
#include "silent_stderr.h"

namespace cellmat {

namespace fs = std::filesystem;

Reel::Reel(std::vector<std::string> images) : paths_(std::move(images)), frames_(paths_.size()) {}

Reel::Reel(const std::string& path) : Reel(list_images(path)) {
  if (!fs::is_regular_file(path)) return;
  cellular::read_file(path, 1);  // OpenCV would not say why it cannot.
  const SilentStderr silence;
  if (cv::haveImageReader(path)) return;

  // FFmpeg could take a relative path for a URL.
  const std::string file = fs::absolute(path);
  // Containers often claim a wrong number of frames.
  video_ = std::make_unique<cv::VideoCapture>(file, cv::CAP_FFMPEG);
  // FFmpeg would play a text file as a terminal shows it.
  const bool is_text =
      video_->get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('a', 'n', 's', 'i');
  for (frames_ = 0; !is_text && video_->grab();) ++frames_;
  if (frames_ == 0 || !video_->open(file, cv::CAP_FFMPEG)) {
    throw cellular::FileError("cannot read '" + path +
                              "': it is not an image or a video, or is damaged");
  }
}

Reel::~Reel() = default;

cv::Mat Reel::read(size_t frame) {
  if (!is_video()) return read_image(paths_[frame]);
  const SilentStderr silence;
  for (; next_ < frame; ++next_) video_->grab();
  cv::Mat image;
  if (!video_->read(image)) {
    throw cellular::FileError(
        cv::format("cannot read frame %zu of '%s'", frame, paths_[0].c_str()));
  }
  ++next_;
  return image;
}

}  // namespace cellmat
