// What a kernel's `run` is given, for each shape in kernel.h. Included by lanes.h.
#pragma once

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

struct Item {
  int x;
  int y;
  int layer;

  /// For an item that is a pixel: its place in its own layer of a plane.
  template <class T>
  LANE_FN T* in(const Plane<T>& plane) const {
    return plane.layer(layer).row(y) + x;
  }
};

/// The pixels from (x, y) on. Its functions ignore `layer`: pass them plane.layer(strip.layer).
template <class Widest>
struct Strip {
  static constexpr int kWidth = kFit<Widest>;
  template <class T>
  using Of = Vec<T, kWidth>;

  int x;  ///< A multiple of kWidth.
  int y;
  int layer;
  int count;  ///< The lanes that are inside the grid: kWidth, except at the end of a row.

  template <class T = int32_t>
  LANE_FN Of<T> columns() const {
    return Of<T>::index() + x;
  }

  /// From a plane with slack. Rows are clamped; columns outside the plane need a margin.
  template <class T>
  LANE_FN auto load(const Plane<T>& plane, int dx = 0, int dy = 0) const {
    return LANE_LAYER::load<kWidth>((dy == 0 ? plane.row(y) : plane.clamped_row(y + dy)) + x + dx);
  }

  /// From any plane, such as the caller's: nothing is read beyond the row's end.
  template <class T>
  LANE_FN auto load_exact(const Plane<T>& plane) const {
    return LANE_LAYER::load<kWidth>(plane.row(y) + x, count);
  }

  /// Writes nothing beyond the row's end.
  template <class T>
  LANE_FN void store(const Plane<T>& plane, Like<Of<T>> v) const {
    LANE_LAYER::store(plane.row(y) + x, v, count);
  }

  /// Also repeats the row's first and last pixels `margin` times (kLanes at most) into the slack,
  /// so that the next kernel's loads see a replicated border.
  template <class T>
  LANE_FN void store(const Plane<T>& plane, Like<Of<T>> v, int margin) const {
    store(plane, v);
    if (x == 0) [[unlikely]] {
      fill<kWidth>(plane.row(y) - margin, extract(v, 0), margin);
    }
    if (x + count == plane.width) [[unlikely]] {
      fill<kWidth>(plane.row(y) + plane.width, extract(v, count - 1), margin);
    }
  }
};

/// Works through phases. The calls of a phase's function may run at once and in any order, and all
/// end before the next phase starts. Code between phases runs on every thread of the team: it may
/// read and branch, but not write.
struct Team {
  int x;
  int y;
  int layer;
  void* arena;
  int spare_bytes;  ///< After the scratch.

  /// A phase of scalar work: f(i) for i below `count`.
  template <class F>
  LANE_FN void items(int count, const F& f) const {
#ifdef LANES_WARP
    phase(threadIdx.y * kLanes + threadIdx.x, blockDim.y * kLanes, count, f);
#else
    phase(count, f);
#endif
  }

  /// A phase of work on vectors of kLanes lanes: f(i) for i below `count`.
  template <class F>
  LANE_FN void warps(int count, const F& f) const {
#ifdef LANES_WARP
    phase(threadIdx.y, blockDim.y, count, f);
#else
    phase(count, f);
#endif
  }

  /// A phase of f(Strip<Widest>) over Width columns, a multiple of kLanes, and `height` rows.
  template <class Widest, int Width, class F>
  LANE_FN void strips(int height, const F& f) const {
    constexpr int kWidth = Strip<Widest>::kWidth;
    constexpr int kAcross = Width / kWidth;
    static_assert(Width % kLanes == 0 && sizeof(Widest) == 4);
#ifdef LANES_HIGHWAY
    for (int row = 0; row < height; ++row) {
      for (int i = 0; i < kAcross; ++i) f(Strip<Widest>{i * kWidth, row, layer, kWidth});
    }
#else
    warps(kAcross * height, [&](int i) {
      f(Strip<Widest>{i % kAcross * kWidth, i / kAcross, layer, kWidth});
    });
#endif
  }

 private:
#ifdef LANES_WARP
  template <class F>
  static LANE_FN void phase(int first, int step, int count, const F& f) {
    __syncthreads();
    for (int i = first; i < count; i += step) f(i);
    __syncthreads();
  }
#else
  template <class F>
  static LANE_FN void phase(int count, const F& f) {
    checks::begin(checks::Scope::phase);
    checks::in_any_order(count, checks::Scope::member, f);
    checks::begin(checks::Scope::phase);
  }
#endif
};

}  // namespace cellular::LANE_LAYER
