// What kernels' arguments are made of: planes of pixels, small tables, and scratch for a scan.
#pragma once

#include "runtime/kernel.h"

namespace cellular {

/// A plane from a Workspace may be read this many elements to the left and right of each row, so
/// vectors and cells can overhang. What is there means nothing, unless it was stored as a margin.
inline constexpr int kSlack = 80;

/// Pixels in an executor's memory, as kernels see them: one or more layers of equal size.
template <class T>
struct Plane {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  ptrdiff_t pitch = 0;        ///< Elements from one row to the next.
  ptrdiff_t layer_pitch = 0;  ///< Elements from one layer to the next.

  CELLULAR_INLINE explicit operator bool() const { return data != nullptr; }

  CELLULAR_INLINE T* row(int y) const { return data + y * pitch; }
  /// Rows above and below the plane repeat its first and last.
  CELLULAR_INLINE T* clamped_row(int y) const { return row(clamp(y, 0, height - 1)); }

  /// The layers from `index` on.
  CELLULAR_INLINE Plane layer(int index) const {
    return {data + index * layer_pitch, width, height, pitch, layer_pitch};
  }

  /// The same memory, for an image that is no larger than the one that it was made for.
  Plane corner(int new_width, int new_height) const {
    return {data, new_width, new_height, pitch, layer_pitch};
  }

  template <class Const, class = std::enable_if_t<std::is_same_v<Const, const T>>>
  CELLULAR_INLINE operator Plane<Const>() const {
    return {data, width, height, pitch, layer_pitch};
  }
};

/// The grid with an item, or a lane, for each pixel of some layers.
template <class T>
Grid grid_of(const Plane<T>& plane, int layers = 1) {
  return {plane.width, plane.height, layers};
}

/// The grid with an item for each run of `length` pixels in a row.
template <class T>
Grid runs_of(const Plane<T>& plane, int length, int layers = 1) {
  return {ceil_div(plane.width, length), plane.height, layers};
}

/// A function of 0 to 15, for the lane operation `lookup`.
struct alignas(16) ByteTable {
  static constexpr int kSize = 16;

  Array<uint32_t, kSize / 4> words;

  /// Entry i is f(i), saturated to a byte.
  template <class F>
  static ByteTable of(const F& f) {
    ByteTable table{};
    for (int i = 0; i < kSize; ++i) {
      table.words[i / 4] |= static_cast<uint32_t>(clamp<int>(f(i), 0, 255)) << (i % 4 * 8);
    }
    return table;
  }
};

/// The scratch of a team that calls `exclusive_scan` (lanes/atomics.h).
struct ScanScratch {
  /// One item adds up the chunks, so more of them shorten two phases and lengthen the third.
  static constexpr int kChunks = 256;
  static constexpr int kShortestChunk = 16;

  Array<int32_t, kChunks> chunks;
  int32_t total;
};

}  // namespace cellular
