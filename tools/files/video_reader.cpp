#include "files/video_reader.h"

#include <set>

#include "report/messages.h"

namespace cellmat {
namespace {

// Containers often claim a little too much, so only a larger loss is named.
constexpr double kLeastOfClaimed = 0.95;

// FFmpeg would also show a song's cover, or play a text file as a terminal does.
bool is_video(const AVStream& stream) {
  static const std::set kTexts{AV_CODEC_ID_ANSI, AV_CODEC_ID_BINTEXT, AV_CODEC_ID_XBIN,
                               AV_CODEC_ID_IDF};
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 &&
         !kTexts.contains(stream.codecpar->codec_id);
}

AVStream* first_video(AVFormatContext& container, const std::string& path) {
  avformat_find_stream_info(&container, nullptr);
  std::vector<AVStream*> videos(container.streams, container.streams + container.nb_streams);
  std::erase_if(videos, [](const AVStream* stream) { return !is_video(*stream); });
  // An animated AVIF has a still picture too, for viewers that play nothing.
  if (videos.size() > 1 && videos[0]->nb_frames == 1 && videos.back()->nb_frames > 1)
    std::erase_if(videos, [](const AVStream* stream) { return stream->nb_frames == 1; });
  if (videos.empty())
    throw cellular::InvalidArgument("it is not an image or a video, or is damaged");
  if (videos.size() > 1) {
    warn(cv::format("'%s' has %zu video tracks; all but the first are left out", path.c_str(),
                    videos.size()));
  }
  require_within_limits(videos[0]->codecpar->width, videos[0]->codecpar->height);
  return videos[0];
}

// The filters that do as a display matrix says, to the nearest quarter turn.
std::string turn_of(const AVStream& stream, const AVFrame& frame) {
  const AVFrameSideData* const own = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  const auto* const matrix =
      reinterpret_cast<const int32_t*>(own != nullptr ? own->data : display_matrix_of(stream));
  if (matrix == nullptr) return "";
  const bool transposes = std::llabs(matrix[0]) < std::llabs(matrix[1]);
  return std::string(transposes ? "transpose," : "") +
         (matrix[transposes ? 3 : 0] < 0 ? "hflip," : "") +
         (matrix[transposes ? 1 : 4] < 0 ? "vflip," : "");
}

}  // namespace

bool has_several_frames(const std::string& path) try {
  const Owned<AVFormatContext> container = open_container(path);
  int frames = 0;
  for (Owned<AVPacket> packet; frames < 2 && (packet = next_packet(*container));)
    frames += is_video(*container->streams[packet->stream_index]) ? 1 : 0;
  return frames > 1;
} catch (const cellular::InvalidArgument&) {
  return false;
}

VideoReader::VideoReader(const std::string& path, double rate)
    : container_(open_container(path, rate)),
      stream_(first_video(*container_, path)),
      rate_(av_guess_frame_rate(container_.get(), stream_, nullptr)),
      has_given_rate_(rate > 0),
      decoder_(*stream_) {
  if (has_given_rate_) rate_ = av_d2q(rate, 100'000);
  if (rate_.num <= 0 || rate_.den <= 0) rate_ = {kUsualRate, 1};
}

bool VideoReader::is_image_format() const {
  const std::string name = container_->iformat->name;
  return name.ends_with("_pipe") || name == "image2";
}

size_t VideoReader::expected_frames() const {
  if (stream_->nb_frames > 0) return stream_->nb_frames;
  return std::lround(av_q2d(rate_) * std::max<double>(container_->duration, 0) / AV_TIME_BASE);
}

Owned<AVFrame> VideoReader::next() {
  while (decoder_.frames.empty()) {
    if (has_ended_) return nullptr;
    const Owned<AVPacket> packet = next_packet(*container_);
    has_ended_ = !packet;
    if (has_ended_) decoder_.decode(nullptr);
    if (has_ended_) continue;
    const int64_t time = std::max(packet->pts, packet->dts);
    const AVRational unit = container_->streams[packet->stream_index]->time_base;
    seconds_read_ = std::max(seconds_read_, av_q2d(unit) * (1.0 * time + packet->duration));
    if (packet->stream_index != stream_->index || packet->size == 0) continue;
    ++packets_;
    decoder_.decode(packet.get());
  }
  Owned<AVFrame> frame = std::move(decoder_.frames.front());
  decoder_.frames.pop_front();
  require_within_limits(frame->width, frame->height);

  int64_t time = frame->best_effort_timestamp;
  if (time <= last_time_ || has_given_rate_) {
    const int64_t period = std::max<int64_t>(av_rescale_q(1, av_inv_q(rate_), time_base()), 1);
    time = last_time_ == AV_NOPTS_VALUE ? 0 : last_time_ + period;
  }
  frame->pts = last_time_ = time;
  // FFmpeg gives every GIF an alpha.
  if (stream_->codecpar->codec_id == AV_CODEC_ID_GIF && frame->format == AV_PIX_FMT_BGRA) {
    if (!is_opaque_) {
      is_opaque_ = cv::mean(cv::Mat(frame->height, frame->width, CV_8UC4, frame->data[0],
                                    frame->linesize[0]))[3] == UINT8_MAX;
    }
    if (*is_opaque_) frame->format = AV_PIX_FMT_BGR0;
  }
  frame->sample_aspect_ratio = av_guess_sample_aspect_ratio(container_.get(), stream_, frame.get());
  const std::string turn = turn_of(*stream_, *frame);
  av_frame_remove_side_data(frame.get(), AV_FRAME_DATA_DISPLAYMATRIX);
  // The copy has its rows from the top down.
  return turn.empty() ? frame : turn_.run(turn + "copy", frame.get()).at(0);
}

int64_t VideoReader::arbitrary_start() const {
  const bool is_broadcast = (container_->iformat->flags & AVFMT_TS_DISCONT) != 0;
  return is_broadcast && container_->start_time != AV_NOPTS_VALUE ? container_->start_time : 0;
}

std::string VideoReader::loss() const {
  const double seconds = 1.0 * container_->duration / AV_TIME_BASE;
  const double frames_read = std::max<double>(packets_, seconds_read_ * av_q2d(rate_));
  if (frames_read + 1 < kLeastOfClaimed * stream_->nb_frames) {
    return cv::format("claims %ld frames, but only %ld can be read", stream_->nb_frames, packets_);
  }
  if (container_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
      seconds_read_ + 1 / av_q2d(rate_) < kLeastOfClaimed * seconds) {
    return cv::format("claims %.2f seconds, but only %.2f can be read", seconds, seconds_read_);
  }
  return decoder_.damaged > 0 ? cv::format("has %d damaged frame(s)", decoder_.damaged) : "";
}

}  // namespace cellmat
