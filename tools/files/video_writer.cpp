#include "files/video_writer.h"

#include "report/messages.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

struct VideoFormat {
  const char* muxer;
  AVCodecID codec;
  const char* options;
  AVCodecID sound;     // For sound that cannot be copied.
  std::string copied;  // The codecs that it is known to hold. FFmpeg claims more.
  bool has_colour_tags = true;
};
const std::string kRawSound = " pcm_u8 pcm_s16le pcm_s24le pcm_s32le pcm_f32le ";
const VideoFormat kMp4{"mp4", AV_CODEC_ID_H264, "crf=16,preset=veryfast", AV_CODEC_ID_AAC,
                       " aac mp2 mp3 ac3 eac3 alac flac opus mov_text "};
const std::map<std::string, VideoFormat> kVideoFormats{
    {".mkv",
     {"matroska", AV_CODEC_ID_FFV1, "", AV_CODEC_ID_FLAC,
      kRawSound + "pcm_s16be pcm_s24be aac mp2 mp3 ac3 eac3 dts truehd alac flac opus vorbis "
                  "subrip ass webvtt dvd_subtitle hdmv_pgs_subtitle "}},
    {".nut",
     {"nut", AV_CODEC_ID_FFV1, "", AV_CODEC_ID_FLAC, kRawSound + "aac mp2 mp3 ac3 flac ", false}},
    {".avi", {"avi", AV_CODEC_ID_FFV1, "", AV_CODEC_ID_AAC, kRawSound + "mp2 mp3 ac3 ", false}},
    {".mp4", kMp4},
    {".m4v", kMp4},
    {".mov",
     {"mov", kMp4.codec, kMp4.options, kMp4.sound,
      kRawSound + "pcm_s16be pcm_s24be aac mp3 ac3 alac mov_text "}},
    {".webm",
     {"webm", AV_CODEC_ID_VP9, "crf=18,b=0,cpu-used=5,row-mt=1", AV_CODEC_ID_OPUS,
      " opus vorbis webvtt "}}};

// 4:2:0 is what every player shows, but it needs even sides.
AVPixelFormat stored_format(const VideoFormat& format, const AVCodec& codec, const AVFrame& frame) {
  auto wanted = static_cast<AVPixelFormat>(frame.format);
  const bool is_deep = layout_of(frame).comp[0].depth > 8;
  const bool is_odd = frame.width % 2 != 0 || frame.height % 2 != 0;
  const bool is_lossless = codec.id == AV_CODEC_ID_FFV1;
  if (!is_lossless && (!is_yuv(frame) || is_odd)) {
    wanted = is_deep ? (is_odd ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV420P10)
                     : (is_odd ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P);
  }
  // With no tags, YUV would be read as BT.601 of limited range.
  const bool needs_tags = frame.color_range == AVCOL_RANGE_JPEG ||
                          frame.colorspace == AVCOL_SPC_BT709 ||
                          frame.colorspace > AVCOL_SPC_SMPTE170M;
  if (is_yuv(frame) && needs_tags && !format.has_colour_tags)
    wanted = is_deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_0RGB32;
  return avcodec_find_best_pix_fmt_of_list(pixel_formats_of(codec), wanted, is_lossless ? 1 : 0,
                                           nullptr);
}

Owned<AVCodecContext> new_encoder(AVCodecID id) {
  const AVCodec* const codec = avcodec_find_encoder(id);
  if (codec == nullptr)
    throw InvalidArgument(cv::format("FFmpeg has no encoder for %s", avcodec_get_name(id)));
  return owned(avcodec_alloc_context3(codec), avcodec_free_context);
}

}  // namespace

bool has_video_extension(const std::string& path) {
  return kVideoFormats.contains(extension_of(path));
}

void require_video_format(const std::string& path, int type, bool is_exact) {
  if (CV_MAT_DEPTH(type) == CV_32F)
    throw InvalidArgument("a video cannot hold floats; write numbered files, such as %04d.tiff");
  if (is_exact && kVideoFormats.at(extension_of(path)).codec != AV_CODEC_ID_FFV1) {
    throw InvalidArgument(
        "its format is lossy, and would change the numbers; write a .mkv, or "
        "numbered files such as %04d.png");
  }
}

VideoWriter::VideoWriter(const std::string& name, const std::string& location,
                         const Footage& source, bool is_filtered, std::optional<Retiming> retiming)
    : name_(name), source_(source), retiming_(retiming) {
  AVFormatContext* container = nullptr;
  checked(avformat_alloc_output_context2(&container, nullptr,
                                         kVideoFormats.at(extension_of(name)).muxer, nullptr));
  container_.reset(container, [](AVFormatContext* each) {
    avio_closep(&each->pb);
    avformat_free_context(each);
  });
  container->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // For FLAC in MP4.
  // Sound often starts just before 0, which should not delay the frames.
  if (extension_of(name) == ".mkv" || extension_of(name) == ".webm")
    container->avoid_negative_ts = 0;
  checked(avio_open(&container->pb, ("file:" + location).c_str(), AVIO_FLAG_WRITE));
  if (!is_filtered || source.kind() != Footage::Kind::video) return;
  original_ = open_container(source.name());
  avformat_find_stream_info(original_.get(), nullptr);
  av_dict_copy(&container->metadata, original_->metadata, 0);
}

void VideoWriter::start(const AVFrame& first) {
  const VideoFormat& format = kVideoFormats.at(extension_of(name_));
  encoder_ = new_encoder(format.codec);
  AVCodecContext& encoder = *encoder_;
  encoder.width = first.width;
  encoder.height = first.height;
  encoder.sample_aspect_ratio = first.sample_aspect_ratio;
  encoder.framerate = rate_;
  encoder.time_base = source_.video() && !retiming_ && extension_of(name_) != ".avi"
                          ? source_.video()->time_base()
                          : av_inv_q(rate_);
  encoder.pix_fmt = stored_format(format, *encoder.codec, first);
  first_format_ = static_cast<AVPixelFormat>(first.format);
  encoder.color_primaries = first.color_primaries;
  encoder.color_trc = first.color_trc;
  encoder.color_range = first.color_range;
  if ((av_pix_fmt_desc_get(encoder.pix_fmt)->flags & AV_PIX_FMT_FLAG_RGB) != 0) {
    encoder.color_range = AVCOL_RANGE_JPEG;
  } else if (is_yuv(first)) {
    encoder.colorspace = first.colorspace;
    encoder.chroma_sample_location = first.chroma_location;
  } else if (format.codec != AV_CODEC_ID_FFV1) {
    encoder.colorspace = AVCOL_SPC_BT709;
    encoder.color_range = AVCOL_RANGE_MPEG;
  }
  if (has_fields(first)) {
    encoder.field_order = is_top_field_first(first) ? AV_FIELD_TT : AV_FIELD_BB;
    if (format.codec == AV_CODEC_ID_H264 && first.height % 4 == 0)
      encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
  }
  if (format.codec != AV_CODEC_ID_FFV1 && (layout_of(first).flags & AV_PIX_FMT_FLAG_ALPHA) != 0)
    warn("'" + name_ + "' cannot hold alpha; a .mkv can");
  AVStream* const stream = add_stream(encoder, format.options);
  stream->avg_frame_rate = encoder.framerate;
  stream->sample_aspect_ratio = encoder.sample_aspect_ratio;
  for (unsigned i = 0; original_ && i < original_->nb_streams; ++i)
    add_track(*original_->streams[i]);
  checked(avformat_write_header(container_.get(), nullptr));
}

AVStream* VideoWriter::add_stream(AVCodecContext& encoder, const std::string& options) {
  encoder.thread_count = codec_threads;
  if ((container_->oformat->flags & AVFMT_GLOBALHEADER) != 0)
    encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  AVDictionary* settings = nullptr;
  av_dict_parse_string(&settings, options.c_str(), "=", ",", 0);
  const std::string failure = cv::format("%s cannot encode this", encoder.codec->name);
  const int result = avcodec_open2(&encoder, nullptr, &settings);
  av_dict_free(&settings);
  checked(result, failure);
  AVStream* const stream = avformat_new_stream(container_.get(), nullptr);
  checked(avcodec_parameters_from_context(stream->codecpar, &encoder));
  stream->time_base = encoder.time_base;
  return stream;
}

void VideoWriter::add_track(const AVStream& input) {
  const AVCodecParameters& coding = *input.codecpar;
  const bool is_sound = coding.codec_type == AVMEDIA_TYPE_AUDIO;
  if (!is_sound && coding.codec_type != AVMEDIA_TYPE_SUBTITLE) return;
  if (retiming_ && retiming_->speed != 1)
    return warn("'" + name_ + "' has another speed, and so no sound or subtitles");
  Track track{};
  const VideoFormat& format = kVideoFormats.at(extension_of(name_));
  if (format.copied.find(cv::format(" %s ", avcodec_get_name(coding.codec_id))) !=
      std::string::npos) {
    track.stream = avformat_new_stream(container_.get(), nullptr);
    checked(avcodec_parameters_copy(track.stream->codecpar, &coding));
    track.stream->codecpar->codec_tag = 0;
    track.stream->time_base = input.time_base;
  } else if (is_sound) {
    track.decoder.emplace(input);
    track.encoder = new_encoder(format.sound);
    track.encoder->sample_rate = 48000;
    track.encoder->time_base = {1, 48000};
    track.encoder->sample_fmt = sample_formats_of(*track.encoder->codec)[0];
    // Those that all three codecs take.
    constexpr std::array kLayouts{"mono", "stereo", "3.0", "quad", "5.0", "5.1", "7.1", "7.1"};
    track.speakers = kLayouts[std::clamp(channels_of(coding), 1, 8) - 1];
    const int channels = set_speakers(*track.encoder, track.speakers);
    track.stream = add_stream(*track.encoder, cv::format("b=%d", 96000 * channels));
  } else {
    return warn("'" + name_ + "' cannot hold the subtitles of '" + source_.name() + "'");
  }
  track.stream->disposition = input.disposition;
  av_dict_copy(&track.stream->metadata, input.metadata, 0);
  tracks_.emplace(input.index, std::move(track));
}

void VideoWriter::write(const Frame& frame) {
  require_video_format(name_, frame.pixels.type(), false);
  Owned<AVFrame> picture = frame.pixels.empty() ? frame.coded : frame_of(frame.pixels);
  if (frame.coded) picture->sample_aspect_ratio = frame.coded->sample_aspect_ratio;
  if (original_ && picture != frame.coded) {
    copy_field_order(*frame.coded, *picture);
    picture->color_primaries = frame.coded->color_primaries;
    picture->color_trc = frame.coded->color_trc;
  }
  if (!encoder_) start(*picture);
  const AVCodecContext& encoder = *encoder_;
  if ((av_get_pix_fmt_loss(first_format_, static_cast<AVPixelFormat>(picture->format), 0) &
       (FF_LOSS_DEPTH | FF_LOSS_CHROMA)) != 0) {
    throw InvalidArgument(
        "a frame has more colour or depth than the first, which a video cannot follow; write "
        "numbered files");
  }
  const cv::Size size(encoder.width, encoder.height);
  if (size != cv::Size(picture->width, picture->height)) {
    warn("a video has one size, so some frames are scaled in '" + name_ +
         "'; numbered files keep theirs");
  }
  picture = conversion_.convert(
      picture, size, av_get_pix_fmt_name(encoder.pix_fmt),
      std::string(encoder.color_range == AVCOL_RANGE_JPEG ? ":out_range=pc" : ":out_range=tv") +
          (encoder.colorspace == AVCOL_SPC_BT709 ? ":out_color_matrix=bt709" : ""));
  const int64_t next = last_time_ == AV_NOPTS_VALUE ? 0 : last_time_ + 1;
  const int64_t time =
      frame.coded && (!retiming_ || last_time_ == AV_NOPTS_VALUE)
          ? av_rescale_q(frame.coded->pts, source_.video()->time_base(), encoder.time_base)
          : next;
  const auto timed = owned(av_frame_clone(picture.get()), av_frame_free);
  timed->pts = last_time_ = std::max(time, last_time_ + 1);
  timed->pict_type = AV_PICTURE_TYPE_NONE;
  copy_tracks_until(av_q2d(encoder.time_base) * last_time_);
  for (const auto& packet : encode(*encoder_, timed.get()))
    put(*packet, encoder.time_base, *container_->streams[0]);
}

void VideoWriter::copy_tracks_until(double seconds) {
  for (Owned<AVPacket> packet;
       !tracks_.empty() && tracks_seconds_ < seconds && (packet = next_packet(*original_));) {
    const AVRational unit = original_->streams[packet->stream_index]->time_base;
    const auto track = tracks_.find(packet->stream_index);
    if (track == tracks_.end()) continue;
    if (packet->dts != AV_NOPTS_VALUE) {
      // Where recordings were joined, the clock starts again.
      Track& clock = track->second;
      if (packet->dts + clock.delay < clock.last_start) clock.delay = clock.last_end - packet->dts;
      if (packet->pts != AV_NOPTS_VALUE) packet->pts += clock.delay;
      clock.last_start = packet->dts += clock.delay;
      clock.last_end = packet->dts + packet->duration;
      tracks_seconds_ = av_q2d(unit) * packet->dts;
    }
    track->second.encoder ? reencode(track->second, packet.get(), unit)
                          : put(*packet, unit, *track->second.stream);
  }
}

void VideoWriter::reencode(Track& track, const AVPacket* packet, AVRational unit) {
  AVCodecContext& encoder = *track.encoder;
  const auto encode_one = [&](const AVFrame* frame) {
    for (const auto& coded : encode(encoder, frame)) put(*coded, encoder.time_base, *track.stream);
  };
  const std::string chain = cv::format(
      "aresample=%d:async=1,aformat=sample_fmts=%s:channel_layouts=%s,asetnsamples=%d:p=0",
      encoder.sample_rate, av_get_sample_fmt_name(encoder.sample_fmt), track.speakers,
      encoder.frame_size);
  track.decoder->decode(packet);
  if (packet == nullptr) track.decoder->frames.emplace_back();
  for (const Owned<AVFrame>& frame : std::exchange(track.decoder->frames, {})) {
    if (frame) {
      frame->pts = av_rescale_q_rnd(frame->best_effort_timestamp, unit, {1, frame->sample_rate},
                                    AV_ROUND_PASS_MINMAX);
    }
    for (const auto& converted : track.filters.run(chain, frame.get())) encode_one(converted.get());
  }
  if (packet == nullptr) encode_one(nullptr);
}

void VideoWriter::put(AVPacket& packet, AVRational unit, const AVStream& stream) {
  // A broadcast's clock starts anywhere.
  const int64_t start = av_rescale_q(source_.video() ? source_.video()->arbitrary_start() : 0,
                                     {1, AV_TIME_BASE}, unit);
  for (int64_t* time : {&packet.pts, &packet.dts}) *time -= *time != AV_NOPTS_VALUE ? start : 0;
  av_packet_rescale_ts(&packet, unit, stream.time_base);
  if (stream.index == 0) packet.duration = av_rescale_q(1, av_inv_q(rate_), stream.time_base);
  packet.stream_index = stream.index;
  checked(av_interleaved_write_frame(container_.get(), &packet));
}

void VideoWriter::finish() {
  for (const auto& packet : encode(*encoder_, nullptr))
    put(*packet, encoder_->time_base, *container_->streams[0]);
  copy_tracks_until(HUGE_VAL);
  for (auto& [index, track] : tracks_) {
    if (track.encoder) reencode(track, nullptr, original_->streams[index]->time_base);
  }
  checked(av_write_trailer(container_.get()));
  checked(avio_closep(&container_->pb));
}

}  // namespace cellmat
