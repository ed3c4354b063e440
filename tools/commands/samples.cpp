#include "commands/samples.h"

#include <cmath>
#include <map>

#include "cellular/error.h"
#include "files/ffmpeg.h"

namespace cellmat {
namespace {

using cellular::PixelFormat;

/// The formats of YUV that the core takes as they are.
const std::map<int, PixelFormat> kYuvFormats{
    {AV_PIX_FMT_YUV420P, PixelFormat::yuv420},     {AV_PIX_FMT_YUVJ420P, PixelFormat::yuv420},
    {AV_PIX_FMT_YUV422P, PixelFormat::yuv422},     {AV_PIX_FMT_YUVJ422P, PixelFormat::yuv422},
    {AV_PIX_FMT_YUV444P, PixelFormat::yuv444},     {AV_PIX_FMT_YUVJ444P, PixelFormat::yuv444},
    {AV_PIX_FMT_YUV420P10, PixelFormat::yuv420_10}};

}  // namespace

bool is_core_yuv(const Frame& frame) {
  return frame.pixels.empty() && kYuvFormats.contains(frame.coded->format);
}

cellular::Image image_in(const Frame& frame) {
  if (!frame.pixels.empty()) return cv::cellmat::imageOf("IN", frame.pixels);
  const AVFrame& coded = *frame.coded;
  cellular::Image image{.format = kYuvFormats.at(coded.format),
                        .width = coded.width,
                        .height = coded.height,
                        .full_range = coded.color_range == AVCOL_RANGE_JPEG};
  for (size_t i = 0; i < image.planes.size(); ++i)
    image.planes[i] = {coded.data[i], coded.linesize[i]};
  return image;
}

cv::Mat without_grey_alpha(const cv::Mat& pixels) {
  if (pixels.channels() != 2) return pixels;
  cv::Mat colours(pixels.size(), CV_MAKETYPE(pixels.depth(), 4));
  cv::mixChannels(pixels, colours, {0, 0, 0, 1, 0, 2, 1, 3});
  return colours;
}

cellular::SampleFormat format_for(const Frame& frame, cellular::SampleFormat format) {
  const cv::Mat& image = frame.pixels;
  if (frame.maximum != 0 && format.depth != 0)
    format.depth = cellular::kMaxDepth;  // It was stretched.
  format.channels = image.channels();
  const int colours = image.channels() < 3 ? 1 : 3;
  if (format.filtered == cellular::SampleFormat().filtered) format.filtered = (1U << colours) - 1;
  const bool is_too_deep = format.depth > 8 && frame.maximum == 0;
  if (image.depth() == CV_8U && (is_too_deep || format.high_bits)) {
    throw cellular::InvalidArgument(cv::format("%s has no effect on '%s', which has 8 bits",
                                               is_too_deep ? "--depth" : "--high-bits",
                                               frame.path.c_str()));
  }
  validate(format);
  const cv::Mat colour_values =
      image.reshape(1, static_cast<int>(image.total())).colRange(0, colours);
  const double highest = image.depth() == CV_8U ? 0 : cv::norm(colour_values, cv::NORM_INF);
  if (format.depth != 0 && highest >= std::ldexp(1, format.depth)) {
    throw cellular::InvalidArgument(
        cv::format("cannot use '%s': it has the value %.0f, but --depth is %d", frame.path.c_str(),
                   highest, format.depth));
  }
  return format;
}

}  // namespace cellmat
