// The caller's frames and pictures, as kernels see them.
#pragma once

#include "runtime/plane.h"

namespace cellular {

/// The order of the values of a packed pixel.
struct Packing {
  int values = 3;          ///< 3 or 4, or 1 for deep grey.
  bool pad_first = false;  ///< Of 4 values, whether the unused one comes first.
  bool blue_first = false;
};

/// Factors from YUV to RGB, in 1/8192.
struct YuvToRgb {
  int16_t black;  ///< The luma of black, in grey levels.
  int16_t luma;
  int16_t red_v;
  int16_t green_u;
  int16_t green_v;
  int16_t blue_u;
};

/// An input in any pixel format. frame-inl.h reads it, once DepthReducer has taken a deep one.
struct Frame {
  enum class Layout { gray8, packed, planar, semi_planar, yuyv, uyvy, words, floats };

  Layout layout = Layout::gray8;
  int width = 0;
  int height = 0;
  Array<Plane<const uint8_t>, 3> planes{};
  int highest = 0;           ///< words: higher values count as this.
  bool swaps_bytes = false;  ///< words.
  Packing packing{};
  bool has_ten_bits = false;  ///< planar and semi_planar.
  int chroma_shift_x = 0;
  int chroma_shift_y = 0;
  YuvToRgb yuv{};

  bool is_deep() const { return layout == Layout::words || layout == Layout::floats; }
};

/// A picture to draw on, or none. frame-inl.h writes it.
struct Canvas {
  Plane<uint8_t> pixels{};
  Packing packing{};

  CELLULAR_INLINE explicit operator bool() const { return static_cast<bool>(pixels); }
};

}  // namespace cellular
