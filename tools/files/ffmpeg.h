// FFmpeg's objects, with owners. Each call throws InvalidArgument with the cause.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include <deque>

#include "files/ffmpeg_versions.h"
#include "files/frame.h"

namespace cellmat {

/// For each decoder and encoder; 0 is one for each core.
inline int codec_threads = 0;

template <class T>
using Owned = std::shared_ptr<T>;

template <class T>
Owned<T> owned(T* object, void (*release)(T**)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, [release](T* each) { release(&each); }};
}

/// Returns `result`, unless it is an error's code.
int checked(int result, const std::string& what = "");

inline const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}
bool is_yuv(const AVFrame& frame);

/// Opens a local file. `rate` is for a stream that has no times, or else 0.
Owned<AVFormatContext> open_container(const std::string& path, double rate = 0);
/// Null at the end.
Owned<AVPacket> next_packet(AVFormatContext& container);

class Decoder {
 public:
  explicit Decoder(const AVStream& stream);
  /// Adds what it gives to `frames`. Null ends the stream.
  void decode(const AVPacket* packet);

  std::deque<Owned<AVFrame>> frames;
  int damaged = 0;  ///< Frames that were lost or patched.

 private:
  Owned<AVCodecContext> codec_;
};

/// The packets that an open encoder gives for a frame. Null ends the stream.
std::vector<Owned<AVPacket>> encode(AVCodecContext& codec, const AVFrame* frame);

/// A chain of FFmpeg's filters. It is built anew when it or the kind of frame changes.
class Filters {
 public:
  /// Null ends the stream. The times of sound count its samples.
  std::vector<Owned<AVFrame>> run(const std::string& chain, const AVFrame* frame);
  /// To that size and format, by the frame's own matrix and range, and with `settings` for the
  /// scaler.
  Owned<AVFrame> convert(const Owned<AVFrame>& frame, cv::Size size, const std::string& formats,
                         const std::string& settings = "");

 private:
  std::string description_;
  Owned<AVFilterGraph> graph_;
};

/// Copies between a frame and Frame::pixels, which get the depth that it needs.
cv::Mat pixels_of(const Owned<AVFrame>& frame, cv::Size size, Filters& conversion);
Owned<AVFrame> frame_of(const cv::Mat& pixels);

/// A frame in YUV, with a plane for each component that may be written to.
Owned<AVFrame> planar(const Owned<AVFrame>& frame, Filters& conversion);
/// Y, U and V of such a frame. They share its memory.
std::vector<cv::Mat> yuv_planes_of(const AVFrame& frame);

/// The bytes of an image file, from the encoder of that name.
std::string encode_still(const std::string& encoder, const cv::Mat& pixels);

}  // namespace cellmat
