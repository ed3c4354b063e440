#pragma once

#include "runtime/plane.h"
#include "stack/gate.h"

namespace cellular {

/// The window around each pixel of one channel, and the gate, as kernels see them.
template <class T>
struct Windows {
  static constexpr int kMaxSamples = 25;

  struct Sample {
    const T* frame;  ///< Its first pixel. Every frame is laid out as `from` is.
    int dx;
    int dy;
    ptrdiff_t offset;  ///< The same, in elements.
  };

  Plane<const T> from;  ///< The pixel's own frame.
  GateLimits gate;
  int reach_x;
  int reach_y;
  int sample_count;
  Array<Sample, kMaxSamples> samples;
};

}  // namespace cellular
