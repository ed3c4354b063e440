#include "files/ffmpeg.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <array>

namespace cellmat {
namespace {

// Our errors name the cause, in one line.
[[maybe_unused]] const bool kIsQuiet = (av_log_set_level(AV_LOG_QUIET), true);

Owned<AVFrame> new_frame() { return owned(av_frame_alloc(), av_frame_free); }
Owned<AVPacket> new_packet() { return owned(av_packet_alloc(), av_packet_free); }

bool has_more(int result) { return result != AVERROR(EAGAIN) && result != AVERROR_EOF; }

std::string source_for(const AVFrame& frame) {
  if (frame.width > 0) {
    return cv::format("buffer=video_size=%dx%d:pix_fmt=%d:time_base=1", frame.width, frame.height,
                      frame.format) +
           colour_settings_of(frame);
  }
  return cv::format("abuffer=sample_rate=%d:sample_fmt=%d:channel_layout='%s'", frame.sample_rate,
                    frame.format, speakers_of(frame).c_str());
}

AVPixelFormat format_of(int type) {
  constexpr std::array<std::array<AVPixelFormat, 4>, 3> kFormats{
      {{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_BGR24, AV_PIX_FMT_BGRA},
       {AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16, AV_PIX_FMT_GBRP16, AV_PIX_FMT_GBRAP16},
       {AV_PIX_FMT_GRAYF32, AV_PIX_FMT_NONE, AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32}}};
  return kFormats[CV_ELEM_SIZE1(type) / 2][CV_MAT_CN(type) - 1];
}

// In the order of Frame::pixels. Deep colour lies in planes, which FFmpeg converts without loss.
std::vector<cv::Mat> planes_of(const AVFrame& frame, int type) {
  const bool has_planes = CV_MAT_DEPTH(type) != CV_8U && CV_MAT_CN(type) > 2;
  std::vector<cv::Mat> planes(has_planes ? CV_MAT_CN(type) : 1);
  for (size_t i = 0; i < planes.size(); ++i) {
    const size_t plane = has_planes && i < 2 ? 1 - i : i;
    planes[i] = cv::Mat(frame.height, frame.width, has_planes ? CV_MAT_DEPTH(type) : type,
                        frame.data[plane], frame.linesize[plane]);
  }
  return planes;
}

}  // namespace

int checked(int result, const std::string& what) {
  if (result >= 0) return result;
  if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(result, cause.data(), cause.size());
  throw cellular::InvalidArgument(what.empty() ? cause.data() : what + " (" + cause.data() + ")");
}

bool is_yuv(const AVFrame& frame) {
  return layout_of(frame).nb_components >= 3 && (layout_of(frame).flags & AV_PIX_FMT_FLAG_RGB) == 0;
}

Owned<AVFormatContext> open_container(const std::string& path, double rate) {
  // The name is neither an address nor a pattern, and a playlist may name only files.
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, "protocol_whitelist=file,pattern_type=none", "=", ",", 0);
  if (rate > 0) av_dict_set(&options, "framerate", std::to_string(rate).c_str(), 0);
  AVFormatContext* container = nullptr;
  const int result = avformat_open_input(&container, ("file:" + path).c_str(), nullptr, &options);
  const bool ignores_rate = av_dict_get(options, "framerate", nullptr, 0) != nullptr;
  av_dict_free(&options);
  if (result < 0) throw cellular::InvalidArgument("it is not an image or a video, or is damaged");
  Owned<AVFormatContext> owner = owned(container, avformat_close_input);
  if (ignores_rate) {
    throw cellular::InvalidArgument(
        "it has times of its own; leave out --fps, or for interpolate --input-fps");
  }
  return owner;
}

Owned<AVPacket> next_packet(AVFormatContext& container) {
  Owned<AVPacket> packet = new_packet();
  if (av_read_frame(&container, packet.get()) >= 0) return packet;
  if (container.pb != nullptr) checked(container.pb->error);
  return nullptr;
}

Decoder::Decoder(const AVStream& stream) {
  const AVCodec* const codec = avcodec_find_decoder(stream.codecpar->codec_id);
  codec_ = owned(avcodec_alloc_context3(codec), avcodec_free_context);
  checked(avcodec_parameters_to_context(codec_.get(), stream.codecpar));
  codec_->pkt_timebase = stream.time_base;
  codec_->max_pixels = cellular::kMaxImagePixels;
  codec_->thread_count = codec_threads;
  checked(avcodec_open2(codec_.get(), codec, nullptr),
          cv::format("its codec, %s, cannot be decoded", avcodec_get_name(codec_->codec_id)));
}

void Decoder::decode(const AVPacket* packet) {
  if (avcodec_send_packet(codec_.get(), packet) < 0) ++damaged;
  for (;;) {
    const Owned<AVFrame> frame = new_frame();
    const int result = avcodec_receive_frame(codec_.get(), frame.get());
    if (!has_more(result)) return;
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (result < 0 || frame->decode_error_flags != 0) ++damaged;
    if (result >= 0) frames.push_back(frame);
  }
}

std::vector<Owned<AVPacket>> encode(AVCodecContext& codec, const AVFrame* frame) {
  checked(avcodec_send_frame(&codec, frame));
  for (std::vector<Owned<AVPacket>> packets;;) {
    const Owned<AVPacket> packet = new_packet();
    const int result = avcodec_receive_packet(&codec, packet.get());
    if (!has_more(result)) return packets;
    checked(result);
    packets.push_back(packet);
  }
}

std::vector<Owned<AVFrame>> Filters::run(const std::string& chain, const AVFrame* frame) {
  if (frame != nullptr) {
    const std::string description =
        source_for(*frame) + ',' + chain + (frame->width > 0 ? ",buffersink" : ",abuffersink");
    if (std::exchange(description_, description) != description) {
      graph_ = owned(avfilter_graph_alloc(), avfilter_graph_free);
      graph_->nb_threads = codec_threads;
      checked(
          avfilter_graph_parse_ptr(graph_.get(), description.c_str(), nullptr, nullptr, nullptr));
      checked(avfilter_graph_config(graph_.get(), nullptr), "its frames cannot be converted");
    }
  }
  if (!graph_) return {};
  checked(av_buffersrc_write_frame(graph_->filters[0], frame));
  const auto is_sink = [](const AVFilterContext* filter) { return filter->nb_outputs == 0; };
  AVFilterContext* const sink =
      *std::find_if(graph_->filters, graph_->filters + graph_->nb_filters, is_sink);
  for (std::vector<Owned<AVFrame>> frames;;) {
    const Owned<AVFrame> output = new_frame();
    const int result = av_buffersink_get_frame(sink, output.get());
    if (!has_more(result)) return frames;
    checked(result);
    frames.push_back(output);
  }
}

Owned<AVFrame> Filters::convert(const Owned<AVFrame>& frame, cv::Size size,
                                const std::string& formats, const std::string& settings) {
  if (size == cv::Size(frame->width, frame->height) && formats == layout_of(*frame).name)
    return frame;
  return run(cv::format("scale=%d:%d:flags=bicubic+accurate_rnd+full_chroma_int%s,format=%s",
                        size.width, size.height, settings.c_str(), formats.c_str()),
             frame.get())
      .at(0);
}

cv::Mat pixels_of(const Owned<AVFrame>& frame, cv::Size size, Filters& conversion) {
  const AVPixFmtDescriptor& layout = layout_of(*frame);
  const auto has = [&](uint64_t flag) { return (layout.flags & flag) != 0; };
  const int bits =
      has(AV_PIX_FMT_FLAG_BAYER) ? av_get_bits_per_pixel(&layout) : layout.comp[0].depth;
  const int type = CV_MAKETYPE(has(AV_PIX_FMT_FLAG_FLOAT) ? CV_32F
                               : bits > 8                 ? CV_16U
                                                          : CV_8U,
                               has(AV_PIX_FMT_FLAG_PAL) ? 3 : layout.nb_components);
  const auto converted = conversion.convert(frame, size, av_get_pix_fmt_name(format_of(type)));
  cv::Mat pixels;
  cv::merge(planes_of(*converted, type), pixels);
  if (has(AV_PIX_FMT_FLAG_PAL)) make_plain(pixels, pixels);
  return pixels;
}

Owned<AVFrame> frame_of(const cv::Mat& pixels) {
  Owned<AVFrame> frame = new_frame();
  frame->format = format_of(pixels.type());
  frame->width = pixels.cols;
  frame->height = pixels.rows;
  frame->color_range = AVCOL_RANGE_JPEG;
  checked(av_frame_get_buffer(frame.get(), 0));
  std::vector<cv::Mat> planes = planes_of(*frame, pixels.type());
  planes.size() == 1 ? pixels.copyTo(planes[0]) : cv::split(pixels, planes.data());
  return frame;
}

Owned<AVFrame> planar(const Owned<AVFrame>& frame, Filters& conversion) {
  const AVPixFmtDescriptor& layout = layout_of(*frame);
  const int depth = layout.comp[0].depth;
  // Such as yuv420p10le. Those that are named yuvj have the full range.
  const std::string name =
      cv::format("yuv%s4%d%dp%s", layout.nb_components == 4 ? "a" : "", 4 >> layout.log2_chroma_w,
                 layout.log2_chroma_h > 0 ? 0 : 4 >> layout.log2_chroma_w,
                 depth > 8 ? (std::to_string(depth) + "le").c_str() : "");
  const bool is_full =
      frame->color_range == AVCOL_RANGE_JPEG || std::string_view(layout.name).starts_with("yuvj");
  Owned<AVFrame> result =
      conversion.convert(frame, {frame->width, frame->height},
                         av_get_pix_fmt(name.c_str()) != AV_PIX_FMT_NONE ? name : "yuv444p16le",
                         is_full ? ":out_range=pc" : ":out_range=tv");
  checked(av_frame_make_writable(result.get()));
  return result;
}

std::vector<cv::Mat> yuv_planes_of(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const int type = layout.comp[0].depth > 8 ? CV_16U : CV_8U;
  const cv::Size chroma(AV_CEIL_RSHIFT(frame.width, layout.log2_chroma_w),
                        AV_CEIL_RSHIFT(frame.height, layout.log2_chroma_h));
  return {cv::Mat(frame.height, frame.width, type, frame.data[0], frame.linesize[0]),
          cv::Mat(chroma, type, frame.data[1], frame.linesize[1]),
          cv::Mat(chroma, type, frame.data[2], frame.linesize[2])};
}

std::string encode_still(const std::string& encoder, const cv::Mat& pixels) {
  const AVCodec* const codec = avcodec_find_encoder_by_name(encoder.c_str());
  if (codec == nullptr) throw cellular::InvalidArgument("FFmpeg has no encoder " + encoder);
  const auto context = owned(avcodec_alloc_context3(codec), avcodec_free_context);
  context->width = pixels.cols;
  context->height = pixels.rows;
  context->time_base = {1, 1};
  context->pix_fmt = avcodec_find_best_pix_fmt_of_list(
      pixel_formats_of(*codec), format_of(pixels.type()), 1 - pixels.channels() % 2, nullptr);
  checked(avcodec_open2(context.get(), codec, nullptr));
  const auto frame =
      Filters().convert(frame_of(pixels), pixels.size(), av_get_pix_fmt_name(context->pix_fmt));
  const Owned<AVPacket> packet = encode(*context, frame.get()).at(0);
  return {packet->data, packet->data + packet->size};
}

}  // namespace cellmat
