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

YuvToRgb yuv_to_rgb(std::string_view name, const Image& image) {
  const auto [red, blue] = weights_of(name, image.matrix);
  const double green = 1 - red - blue;
  const double chroma = image.full_range ? 2 : 2 * 255.0 / 224;
  const auto fixed = [](double factor) { return static_cast<int16_t>(std::lround(factor * 8192)); };
  return {.black = static_cast<int16_t>(image.full_range ? 0 : 16),
          .luma = fixed(image.full_range ? 1 : 255.0 / 219),
          .red_v = fixed(chroma * (1 - red)),
          .green_u = fixed(-chroma * (1 - blue) * blue / green),
          .green_v = fixed(-chroma * (1 - red) * red / green),
          .blue_u = fixed(chroma * (1 - blue))};
}

// Plane `index` of the frame, checked as an array of T, but addressed in bytes.
template <class T>
void stage_plane(Staging& staging, std::string_view name, const Image& image, int index,
                 Frame& frame, int channels = 1) {
  const int shift_x = index > 0 ? frame.chroma_shift_x : 0;
  const int shift_y = index > 0 ? frame.chroma_shift_y : 0;
  const View<const T> view{
      static_cast<const T*>(image.planes[index].data), ceil_div(image.width, 1 << shift_x),
      ceil_div(image.height, 1 << shift_y), image.planes[index].pitch, image.memory};
  const Plane<const T> plane = staging.input(name, view, channels);
  frame.planes[index] = {reinterpret_cast<const uint8_t*>(plane.data), plane.width, plane.height,
                         plane.pitch * static_cast<ptrdiff_t>(sizeof(T))};
}

}  // namespace

std::string_view name_of(PixelFormat format) {
  constexpr std::array kNames{"gray8", "gray16", "rgb",    "bgr",    "rgbx",   "bgrx",
                              "xrgb",  "xbgr",   "yuv420", "yuv422", "yuv444", "nv12"};
  static_assert(kNames.size() == static_cast<size_t>(PixelFormat::nv12) + 1);
  return kNames.at(static_cast<size_t>(format));
}

Frame stage_frame(Staging& staging, std::string_view name, const Image& image) {
  require_size(name, size_of(image));
  Frame frame{.width = image.width, .height = image.height};
  if (const std::optional<Packing> packing = packing_of(image.format)) {
    frame.layout = Frame::Layout::packed;
    frame.packing = *packing;
    stage_plane<uint8_t>(staging, name, image, 0, frame, packing->bytes);
    return frame;
  }
  switch (image.format) {
    case PixelFormat::gray8: stage_plane<uint8_t>(staging, name, image, 0, frame); return frame;
    case PixelFormat::gray16:
      require_range("depth", image.depth, 8, 16);
      frame.layout = Frame::Layout::gray16;
      frame.drop_bits = image.depth - 8;
      stage_plane<uint16_t>(staging, name, image, 0, frame);
      return frame;
    case PixelFormat::yuv420:
    case PixelFormat::yuv422:
    case PixelFormat::yuv444:
      frame.layout = Frame::Layout::planar;
      frame.chroma_shift_x = image.format == PixelFormat::yuv444 ? 0 : 1;
      frame.chroma_shift_y = image.format == PixelFormat::yuv420 ? 1 : 0;
      frame.yuv = yuv_to_rgb(name, image);
      for (int i = 0; i < 3; ++i) stage_plane<uint8_t>(staging, name, image, i, frame);
      return frame;
    case PixelFormat::nv12:
      frame.layout = Frame::Layout::semi_planar;
      frame.chroma_shift_x = frame.chroma_shift_y = 1;
      frame.yuv = yuv_to_rgb(name, image);
      stage_plane<uint8_t>(staging, name, image, 0, frame);
      stage_plane<uint16_t>(staging, name, image, 1, frame);
      return frame;
    default:
      reject(name, " has pixel format ", static_cast<int>(image.format), ", which is unknown");
  }
}

Canvas stage_picture(Staging& staging, const Picture& picture, Size expected) {
  if (!picture) return {};
  const std::optional<Packing> packing = packing_of(picture.format);
  if (!packing) reject("the picture's format must be rgb, bgr, rgbx, bgrx, xrgb or xbgr");
  return {staging.output("the picture", picture.pixels, expected, packing->bytes), *packing};
}

}  // namespace cellular
