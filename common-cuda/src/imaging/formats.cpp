#include "imaging/formats.h"

#include <cmath>
#include <optional>

namespace cellular {
namespace {

std::optional<Packing> packing_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::rgb: return Packing{3, false, false};
    case PixelFormat::bgr: return Packing{3, false, true};
    case PixelFormat::rgbx: return Packing{4, false, false};
    case PixelFormat::bgrx: return Packing{4, false, true};
    case PixelFormat::xrgb: return Packing{4, true, false};
    case PixelFormat::xbgr: return Packing{4, true, true};
    default: return std::nullopt;
  }
}

struct LumaWeights {
  double red;
  double blue;
};

LumaWeights weights_of(std::string_view name, YuvMatrix matrix) {
  switch (matrix) {
    case YuvMatrix::bt601: return {0.299, 0.114};
    case YuvMatrix::bt709: return {0.2126, 0.0722};
    case YuvMatrix::bt2020: return {0.2627, 0.0593};
  }
  reject(name, " has YUV matrix ", static_cast<int>(matrix), "; it must be bt601, bt709 or bt2020");
}

YuvToRgb yuv_to_rgb(std::string_view name, const Image& image, bool has_ten_bits) {
  const auto [red, blue] = weights_of(name, image.matrix);
  const double green = 1 - red - blue;
  // Full range reaches 1023, which is a little more than four times 255.
  const double full = has_ten_bits ? 4 * 255.0 / 1023 : 1;
  const double chroma = 2 * (image.full_range ? full : 255.0 / 224);
  const auto fixed = [](double factor) { return static_cast<int16_t>(std::lround(factor * 8192)); };
  return {.black = static_cast<int16_t>(image.full_range ? 0 : 16),
          .luma = fixed(image.full_range ? full : 255.0 / 219),
          .red_v = fixed(chroma * (1 - red)),
          .green_u = fixed(-chroma * (1 - blue) * blue / green),
          .green_v = fixed(-chroma * (1 - red) * red / green),
          .blue_u = fixed(chroma * (1 - blue))};
}

/// An image on its way into the kernels' reach.
struct Source {
  Staging& staging;
  std::string_view name;
  const Image& image;
  Staging::Use use;
};

// Plane `index` of the frame, checked as an array of T, but addressed in bytes. It has `channels`
// values for each pixel, or for each sample of chroma if it holds any.
template <class T>
void stage_plane(const Source& source, int index, Frame& frame, int channels = 1) {
  const Image& image = source.image;
  const bool has_chroma =
      index > 0 || frame.layout == Frame::Layout::yuyv || frame.layout == Frame::Layout::uyvy;
  const int shift_x = has_chroma ? frame.chroma_shift_x : 0;
  const int shift_y = has_chroma ? frame.chroma_shift_y : 0;
  const View<const T> view{
      static_cast<const T*>(image.planes[index].data), ceil_div(image.width, 1 << shift_x),
      ceil_div(image.height, 1 << shift_y), image.planes[index].pitch, image.memory};
  const Plane<const T> plane = source.staging.stage(source.name, view, channels, source.use);
  frame.planes[index] = {reinterpret_cast<const uint8_t*>(plane.data), plane.width, plane.height,
                         plane.pitch * static_cast<ptrdiff_t>(sizeof(T))};
}

template <class T>
Frame stage_yuv(const Source& source, Frame::Layout layout, int chroma_shift_x,
                int chroma_shift_y) {
  const Image& image = source.image;
  Frame frame{.layout = layout,
              .width = image.width,
              .height = image.height,
              .has_ten_bits = sizeof(T) > 1,
              .chroma_shift_x = chroma_shift_x,
              .chroma_shift_y = chroma_shift_y,
              .yuv = yuv_to_rgb(source.name, image, sizeof(T) > 1)};
  if (layout == Frame::Layout::planar) {
    for (int i = 0; i < 3; ++i) stage_plane<T>(source, i, frame);
  } else if (layout == Frame::Layout::semi_planar) {
    stage_plane<T>(source, 0, frame);
    stage_plane<T>(source, 1, frame, 2);
  } else {
    stage_plane<T>(source, 0, frame, 4);
  }
  return frame;
}

template <class T>
Frame stage_deep(const Source& source, Packing packing) {
  const Image& image = source.image;
  require_range("depth", image.depth, kMinDepth, kMaxDepth);
  Frame frame{.layout = std::is_same_v<T, float> ? Frame::Layout::floats : Frame::Layout::words,
              .width = image.width,
              .height = image.height,
              .highest = (1 << image.depth) - 1,
              .swaps_bytes = image.format == PixelFormat::gray16_be && is_foreign(ByteOrder::big),
              .packing = packing};
  stage_plane<T>(source, 0, frame, packing.values);
  return frame;
}

}  // namespace

std::string_view name_of(PixelFormat format) {
  constexpr std::array kNames{
      "gray8",      "gray16",    "rgb",       "bgr",        "rgbx",      "bgrx",   "xrgb",
      "xbgr",       "yuv420",    "yuv422",    "yuv444",     "nv12",      "yuyv",   "uyvy",
      "yuv420_10",  "p010",      "gray16_be", "rgb16",      "bgr16",     "rgbx16", "bgrx16",
      "gray_float", "rgb_float", "bgr_float", "rgbx_float", "bgrx_float"};
  static_assert(kNames.size() == static_cast<size_t>(PixelFormat::bgrx_float) + 1);
  return kNames.at(static_cast<size_t>(format));
}

Frame stage_frame(Staging& staging, std::string_view name, const Image& image, Staging::Use use) {
  const Source source{staging, name, image, use};
  require_size(name, size_of(image));
  Frame frame{.width = image.width, .height = image.height};
  if (const std::optional<Packing> packing = packing_of(image.format)) {
    frame.layout = Frame::Layout::packed;
    frame.packing = *packing;
    stage_plane<uint8_t>(source, 0, frame, packing->values);
    return frame;
  }
  using enum Frame::Layout;
  switch (image.format) {
    case PixelFormat::gray8: stage_plane<uint8_t>(source, 0, frame); return frame;
    case PixelFormat::gray16:
    case PixelFormat::gray16_be: return stage_deep<uint16_t>(source, {1});
    case PixelFormat::rgb16: return stage_deep<uint16_t>(source, {3});
    case PixelFormat::bgr16: return stage_deep<uint16_t>(source, {3, false, true});
    case PixelFormat::rgbx16: return stage_deep<uint16_t>(source, {4});
    case PixelFormat::bgrx16: return stage_deep<uint16_t>(source, {4, false, true});
    case PixelFormat::gray_float: return stage_deep<float>(source, {1});
    case PixelFormat::rgb_float: return stage_deep<float>(source, {3});
    case PixelFormat::bgr_float: return stage_deep<float>(source, {3, false, true});
    case PixelFormat::rgbx_float: return stage_deep<float>(source, {4});
    case PixelFormat::bgrx_float: return stage_deep<float>(source, {4, false, true});
    case PixelFormat::yuv420: return stage_yuv<uint8_t>(source, planar, 1, 1);
    case PixelFormat::yuv422: return stage_yuv<uint8_t>(source, planar, 1, 0);
    case PixelFormat::yuv444: return stage_yuv<uint8_t>(source, planar, 0, 0);
    case PixelFormat::nv12: return stage_yuv<uint8_t>(source, semi_planar, 1, 1);
    case PixelFormat::yuyv: return stage_yuv<uint8_t>(source, yuyv, 1, 0);
    case PixelFormat::uyvy: return stage_yuv<uint8_t>(source, uyvy, 1, 0);
    case PixelFormat::yuv420_10: return stage_yuv<uint16_t>(source, planar, 1, 1);
    case PixelFormat::p010: return stage_yuv<uint16_t>(source, semi_planar, 1, 1);
    default:
      reject(name, " has pixel format ", static_cast<int>(image.format), ", which is unknown");
  }
}

Frame stage_result(Staging& staging, const Image& like, const FrameBuffer& result) {
  Image image = like;
  image.memory = result.memory;
  for (size_t i = 0; i < image.planes.size(); ++i)
    image.planes[i] = {result.planes[i].data, result.planes[i].pitch};
  return stage_frame(staging, "the result", image, Staging::Use::output);
}

std::array<Frame, 2> stage_frames(Staging& staging, const Image& first, const Image& second) {
  const Frame first_frame = stage_frame(staging, "the first frame", first);
  const Frame second_frame = stage_frame(staging, "the second frame", second);
  require_same_size("the first frame", size_of(first), "the second frame", size_of(second));
  if (first.format != second.format) {
    reject("the first frame is ", name_of(first.format), " but the second frame is ",
           name_of(second.format), "; they must have the same format");
  }
  return {first_frame, second_frame};
}

Canvas stage_picture(Staging& staging, const Picture& picture, Size expected) {
  if (!picture) return {};
  const std::optional<Packing> packing = packing_of(picture.format);
  if (!packing) reject("the picture's format must be rgb, bgr, rgbx, bgrx, xrgb or xbgr");
  return {staging.output("the picture", picture.pixels, expected, packing->values), *packing};
}

}  // namespace cellular
