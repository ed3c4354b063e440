// The caller's frames and pictures, as kernels see them.
#pragma once

#include "runtime/plane.h"

namespace cellular {

/// The order of the bytes of a packed RGB pixel.
struct Packing {
  int bytes = 3;           ///< 3 or 4.
  bool pad_first = false;  ///< Of 4 bytes, whether the unused one comes first.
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

/// An input in any pixel format. frame-inl.h reads it.
struct Frame {
  enum class Layout { gray8, gray16, packed, planar, semi_planar, yuyv, uyvy };

  Layout layout = Layout::gray8;
  int width = 0;
  int height = 0;
  Array<Plane<const uint8_t>, 3> planes{};
  int drop_bits = 0;                         ///< gray16.
  const int32_t* found_drop_bits = nullptr;  ///< gray16: if not null, it drops no more than this.
  bool swaps_bytes = false;                  ///< gray16.
  Packing packing{};
  bool has_ten_bits = false;  ///< planar and semi_planar.
  int chroma_shift_x = 0;
  int chroma_shift_y = 0;
  YuvToRgb yuv{};

  CELLULAR_INLINE bool is_gray() const {
    return layout == Layout::gray8 || layout == Layout::gray16;
  }
};

/// A picture to draw on, or none. canvas-inl.h writes it.
struct Canvas {
  Plane<uint8_t> pixels{};
  Packing packing{};

  CELLULAR_INLINE explicit operator bool() const { return static_cast<bool>(pixels); }
};

}  // namespace cellular
