// Writes a video. Each call throws InvalidArgument with the cause.
#pragma once

#include <map>
#include <optional>

#include "files/footage.h"

namespace cellmat {

bool has_video_extension(const std::string& path);
/// Throws unless such a video holds that type, and if `is_exact` every bit of it.
void require_video_format(const std::string& path, int type, bool is_exact);

/// For frames that are evenly spaced anew.
struct Retiming {
  AVRational rate;
  double speed;
};

class VideoWriter {
 public:
  /// Writes to `location`, in the format that `name` asks for, with the times of `source`, which
  /// must outlive this. If it `is_filtered` from that, it keeps the sound and the tags too.
  VideoWriter(const std::string& name, const std::string& location, const Footage& source,
              bool is_filtered, std::optional<Retiming> retiming);

  /// A frame of another size than the first is scaled.
  void write(const Frame& frame);
  void finish();

 private:
  /// Sound or subtitles. Sound that the container cannot hold is encoded anew.
  struct Track {
    AVStream* stream;
    std::optional<Decoder> decoder{};
    Filters filters{};
    Owned<AVCodecContext> encoder{};
    const char* speakers = "";  ///< The encoder's.
    int64_t delay = 0;          ///< It is added to the track's times.
    int64_t last_start = INT64_MIN;
    int64_t last_end = 0;
  };

  void start(const AVFrame& first);
  AVStream* add_stream(AVCodecContext& encoder, const std::string& options);
  void add_track(const AVStream& input);
  void copy_tracks_until(double seconds);
  void reencode(Track& track, const AVPacket* packet, AVRational unit);
  void put(AVPacket& packet, AVRational unit, const AVStream& stream);

  std::string name_;
  const Footage& source_;
  std::optional<Retiming> retiming_;
  AVRational rate_ = retiming_ ? retiming_->rate : source_.rate();
  Owned<AVFormatContext> container_;
  Owned<AVCodecContext> encoder_;
  AVPixelFormat first_format_ = AV_PIX_FMT_NONE;
  Filters conversion_;
  int64_t last_time_ = AV_NOPTS_VALUE;
  Owned<AVFormatContext> original_;  ///< The source again, for its other tracks.
  std::map<int, Track> tracks_;      ///< By their places there.
  double tracks_seconds_ = -HUGE_VAL;
};

}  // namespace cellmat
