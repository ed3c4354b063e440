#pragma once

#include <algorithm>
#include <vector>

#include "cellular/image.h"

namespace cellular::testing {

/// An image that owns its memory, with `channels` values of T in each pixel and no padding.
template <class T>
struct Pixels {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::vector<T> values;

  Pixels() = default;
  Pixels(int columns, int rows, int channel_count = 1, T value = {})
      : width(columns),
        height(rows),
        channels(channel_count),
        values(static_cast<std::size_t>(columns) * rows * channel_count, value) {}

  bool operator==(const Pixels&) const = default;

  T& at(int x, int y, int channel = 0) { return values[index(x, y, channel)]; }
  const T& at(int x, int y, int channel = 0) const { return values[index(x, y, channel)]; }
  /// With the border replicated.
  const T& clamped(int x, int y, int channel = 0) const {
    return at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1), channel);
  }

  std::ptrdiff_t pitch() const { return static_cast<std::ptrdiff_t>(sizeof(T)) * width * channels; }
  View<T> view() { return {values.data(), width, height, pitch()}; }
  View<const T> view() const { return {values.data(), width, height, pitch()}; }

  /// Grey, RGB or RGBx, by the number of channels.
  PixelFormat format() const {
    using enum PixelFormat;
    const auto by_channels = [&](PixelFormat one, PixelFormat three, PixelFormat four) {
      return channels == 1 ? one : channels == 3 ? three : four;
    };
    if (sizeof(T) == 1) return by_channels(gray8, rgb, rgbx);
    return sizeof(T) == 2 ? by_channels(gray16, rgb16, rgbx16)
                          : by_channels(gray_float, rgb_float, rgbx_float);
  }
  Image image() const { return Image::packed(format(), values.data(), width, height, pitch()); }

 private:
  std::size_t index(int x, int y, int channel) const {
    return (static_cast<std::size_t>(y) * width + x) * channels + channel;
  }
};

}  // namespace cellular::testing
