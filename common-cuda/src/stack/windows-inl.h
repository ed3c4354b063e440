// What applying a filter and observing its windows have in common.
#pragma once

#include "runtime/lanes/lookups.h"
#include "stack/windows.h"

namespace cellular::LANE_LAYER {

/// One sample of the windows of the N pixels from (x, y) on, with the border replicated.
template <int N, class T>
LANE_FN Vec<T, N> load_sample(const Windows<T>& windows, const typename Windows<T>::Sample& sample,
                              int x, int y) {
  const Plane<const T>& from = windows.from;
  const T* const row = sample.frame + clamp(y + sample.dy, 0, from.height - 1) * from.pitch;
  return load_replicated<N>(row, x + sample.dx, from.width);
}

/// The lanes are unsigned.
template <class T, int N>
LANE_FN Vec<T, N> gated(const GateLimits& gate, Vec<T, N> input, Vec<T, N> filtered) {
  const auto keeps =
      (apart(input, filtered) <= gate.within) | (input - gate.first_kept < gate.kept);
  return select(keeps, input, filtered);
}

}  // namespace cellular::LANE_LAYER
