#include "reel.h"

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>
#include <optional>
#include <regex>

#include "captured_stderr.h"
#include "cellular/error.h"
#include "image_files.h"
#include "text.h"

namespace cellmat {

namespace fs = std::filesystem;

// Containers often claim a few frames too many, so only a larger loss is warned of.
constexpr double kLeastOfClaimed = 0.95;

Reel::Reel(std::vector<std::string> images) : paths_(std::move(images)), frames_(paths_.size()) {}

Reel::Reel(const std::string& path) : Reel(list_images(path)) {
  is_folder_ = fs::is_directory(path);
  // Reading it as an image will say what is wrong, which FFmpeg would not.
  if (!fs::is_regular_file(path) || access(path.c_str(), R_OK) != 0) return;
  std::optional<CapturedStderr> silence(std::in_place);
  if (cv::haveImageReader(path)) return;

  // FFmpeg could take a relative path for a URL.
  const std::string file = fs::absolute(path);
  video_ = std::make_unique<cv::VideoCapture>(file, cv::CAP_FFMPEG);
  // FFmpeg would play a text file as a terminal shows it.
  const bool is_text =
      video_->get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('a', 'n', 's', 'i');
  const double claimed = video_->get(cv::CAP_PROP_FRAME_COUNT);
  for (frames_ = 0; !is_text && video_->grab();) ++frames_;
  if (frames_ == 0 || !video_->open(file, cv::CAP_FFMPEG)) {
    throw cellular::FileError("cannot read '" + path +
                              "': it is not an image or a video, or is damaged");
  }
  silence.reset();
  if (static_cast<double>(frames_ + 1) >= kLeastOfClaimed * claimed) return;
  std::cerr << "cellmat: warning: '" << printable(path) << "' claims " << claimed
            << " frames, but only " << frames_ << " can be read\n";
}

Reel::~Reel() = default;

std::string Reel::numbered(const std::string& name, size_t frame) const {
  if (name.empty() || !(is_folder_ || is_video())) return name;
  static const std::regex kPattern("(.*)%(0[1-9])?d(.*)");
  std::smatch parts;
  if (std::regex_match(name, parts, kPattern)) {
    const int digits = parts[2].matched ? std::stoi(parts[2]) : 0;
    return parts[1].str() + cv::format("%0*zu", digits, frame) + parts[3].str();
  }
  if (frames_ == 1) return name;
  throw cellular::InvalidArgument("'" + name + "' names one file, but there are " +
                                  std::to_string(frames_) + " frames; put %04d in the name");
}

cv::Mat Reel::read(size_t frame) {
  if (!is_video()) return read_image(paths_[frame]);
  const CapturedStderr silence;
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
