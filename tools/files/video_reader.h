// The frames of whatever FFmpeg reads. Each call throws InvalidArgument with the cause.
#pragma once

#include <optional>

#include "files/ffmpeg.h"

namespace cellmat {

/// In frames a second, where nothing says otherwise.
inline constexpr int kUsualRate = 25;

/// Whether FFmpeg finds more than one picture in a file. It decodes none.
bool has_several_frames(const std::string& path);

class VideoReader {
 public:
  /// `rate` is for a stream that has no times, or else 0.
  explicit VideoReader(const std::string& path, double rate = 0);

  /// Whether its format is one for images.
  bool is_image_format() const;
  AVRational rate() const { return rate_; }
  AVRational time_base() const { return stream_->time_base; }
  /// Where a broadcast's clock starts, in microseconds. It is 0 for other videos.
  int64_t arbitrary_start() const;
  /// By what the container says; 0 if it says nothing.
  size_t expected_frames() const;

  /// Upright, with a time in `pts` that is later than the last. Null at the end.
  Owned<AVFrame> next();
  /// At the end: what was damaged or missing, or an empty string.
  std::string loss() const;

 private:
  Owned<AVFormatContext> container_;
  AVStream* stream_;
  AVRational rate_;
  bool has_given_rate_;
  std::optional<bool> is_opaque_;  ///< Of a GIF, by its first frame.
  Decoder decoder_;
  Filters turn_;
  bool has_ended_ = false;
  int64_t last_time_ = AV_NOPTS_VALUE;
  int64_t packets_ = 0;
  double seconds_read_ = 0;  ///< Where the longest track has got to.
};

}  // namespace cellmat
