// Random frames in each YUV format, laid out from the formats' definitions.
#pragma once

#include <array>

#include "support/planes.h"
#include "support/rig.h"
#include "support/scenes.h"

namespace cellular::testing {

inline constexpr std::array kYuvFormats{
    PixelFormat::yuv420, PixelFormat::yuv422, PixelFormat::yuv444,    PixelFormat::nv12,
    PixelFormat::yuyv,   PixelFormat::uyvy,   PixelFormat::yuv420_10, PixelFormat::p010};

class YuvNoise {
  using enum PixelFormat;

 public:
  YuvNoise(PixelFormat format, Size size, uint32_t seed = 1)
      : bits(format == yuv420_10 || format == p010 ? 10 : 8),
        format_(format),
        step_x_(format == yuv444 ? 1 : 2),
        step_y_(format == yuv420 || format == nv12 || bits == 10 ? 2 : 1),
        luma_(noise<uint16_t>(size, 1, seed)),
        chroma_(noise<uint16_t>({ceil_div(size.width, step_x_), ceil_div(size.height, step_y_)}, 2,
                                seed + 1)) {}

  /// Y, U or V at a pixel.
  int at(int component, int x, int y) const {
    const int value =
        component == 0 ? luma_.clamped(x, y) : chroma_.at(x / step_x_, y / step_y_, component - 1);
    return value >> (16 - bits);
  }

  /// For yuyv and uyvy.
  Pixels<uint8_t> pairs() const {
    Pixels<uint8_t> bytes(chroma_.width, luma_.height, 4);
    const int luma = format_ == yuyv ? 0 : 1;
    for (const auto [x, y] : positions({2 * bytes.width, bytes.height})) {
      bytes.at(x / 2, y, x % 2 * 2 + luma) = at(0, x, y);
      bytes.at(x / 2, y, x % 2 * 2 + 1 - luma) = at(1 + x % 2, x, y);
    }
    return bytes;
  }

  Image image(Rig& rig) const {
    Image result{.format = format_, .width = luma_.width, .height = luma_.height};
    const auto add = [&](int index, const auto& pixels) {
      const Image staged = rig.image(pixels);
      result.planes[index] = staged.planes[0];
      result.memory = staged.memory;
    };
    const auto add_components = [&](int index, int count) {
      bits == 8 ? add(index, plane<uint8_t>(index, count))
                : add(index, plane<uint16_t>(index, count));
    };
    if (format_ == yuyv || format_ == uyvy) {
      add(0, pairs());
    } else if (format_ == nv12 || format_ == p010) {
      add_components(0, 1);
      add_components(1, 2);
    } else {
      for (int i = 0; i < 3; ++i) add_components(i, 1);
    }
    return result;
  }

  /// `count` components from `first` on, interleaved.
  template <class T>
  Pixels<T> plane(int first, int count = 1) const {
    const Pixels<uint16_t>& source = first == 0 ? luma_ : chroma_;
    Pixels<T> values(source.width, source.height, count);
    for (const auto [i, y] : positions({source.width * count, source.height})) {
      const int value = source.at(i / count, y, std::max(first - 1, 0) + i % count) >> (16 - bits);
      values.at(i / count, y, i % count) = format_ == PixelFormat::p010 ? value << 6 : value;
    }
    return values;
  }

  const int bits;

 private:
  PixelFormat format_;
  int step_x_;
  int step_y_;
  Pixels<uint16_t> luma_;
  Pixels<uint16_t> chroma_;
};

}  // namespace cellular::testing
