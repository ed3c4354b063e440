// Whatever FFmpeg has spelled in two ways since version 4.4.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/channel_layout.h>
}

#include <array>
#include <string>

namespace cellmat {

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(59, 24, 0)  // FFmpeg 5.1
inline int channels_of(const AVCodecParameters& coding) { return coding.ch_layout.nb_channels; }

/// The layout of a sound's channels, as filters take it.
inline std::string speakers_of(const AVFrame& frame) {
  std::array<char, 256> name{};
  av_channel_layout_describe(&frame.ch_layout, name.data(), name.size());
  return name.data();
}

/// Takes a name such as "stereo", and returns the number of channels.
inline int set_speakers(AVCodecContext& codec, const char* name) {
  av_channel_layout_from_string(&codec.ch_layout, name);
  return codec.ch_layout.nb_channels;
}
#else
inline int channels_of(const AVCodecParameters& coding) { return coding.channels; }

inline std::string speakers_of(const AVFrame& frame) {
  return frame.channel_layout != 0 ? std::to_string(frame.channel_layout)
                                   : std::to_string(frame.channels) + 'c';
}

inline int set_speakers(AVCodecContext& codec, const char* name) {
  codec.channel_layout = av_get_channel_layout(name);
  return codec.channels = av_get_channel_layout_nb_channels(codec.channel_layout);
}
#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 0)  // FFmpeg 6.1
inline bool has_fields(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
}

inline bool is_top_field_first(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
}

inline void copy_field_order(const AVFrame& from, AVFrame& to) {
  constexpr int kFlags = AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST;
  to.flags = (to.flags & ~kFlags) | (from.flags & kFlags);
}

inline int64_t duration_of(const AVFrame& frame) { return frame.duration; }

/// Null if the stream has none.
inline const uint8_t* display_matrix_of(const AVStream& stream) {
  const AVPacketSideData* const found =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  return found != nullptr ? found->data : nullptr;
}
#else
inline bool has_fields(const AVFrame& frame) { return frame.interlaced_frame != 0; }

inline bool is_top_field_first(const AVFrame& frame) { return frame.top_field_first != 0; }

inline void copy_field_order(const AVFrame& from, AVFrame& to) {
  to.interlaced_frame = from.interlaced_frame;
  to.top_field_first = from.top_field_first;
}

inline int64_t duration_of(const AVFrame& frame) { return frame.pkt_duration; }

inline const uint8_t* display_matrix_of(const AVStream& stream) {
  return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
}
#endif

/// What a source of filters must be told of its frames' colours, beyond their format.
inline std::string colour_settings_of(const AVFrame& frame) {
  if (LIBAVCODEC_VERSION_MAJOR < 61) return "";  // FFmpeg 7
  return ":colorspace=" + std::to_string(frame.colorspace) +
         ":range=" + std::to_string(frame.color_range);
}

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 0)  // FFmpeg 7.1
inline const void* supported(const AVCodec& codec, AVCodecConfig what) {
  const void* list = nullptr;
  avcodec_get_supported_config(nullptr, &codec, what, 0, &list, nullptr);
  return list;
}

inline const AVPixelFormat* pixel_formats_of(const AVCodec& codec) {
  return static_cast<const AVPixelFormat*>(supported(codec, AV_CODEC_CONFIG_PIX_FORMAT));
}

inline const AVSampleFormat* sample_formats_of(const AVCodec& codec) {
  return static_cast<const AVSampleFormat*>(supported(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT));
}
#else
inline const AVPixelFormat* pixel_formats_of(const AVCodec& codec) { return codec.pix_fmts; }

inline const AVSampleFormat* sample_formats_of(const AVCodec& codec) { return codec.sample_fmts; }
#endif

}  // namespace cellmat
