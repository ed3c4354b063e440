// What applying a filter, measuring an image and observing its windows have in common.
#pragma once

#include "runtime/lanes/lanes.h"
#include "stack/kernels.h"

namespace cellular::LANE_LAYER {

template <class T, int N>
LANE_FN Vec<KeyOf<T>, N> keys_of(Vec<T, N> values) {
  if constexpr (std::is_same_v<T, float>) {
    return as<uint32_t>(values) ^ (as<uint32_t>(as<int32_t>(values) >> 31) | kFloatSign);
  } else {
    return values;
  }
}

template <class T, int N>
LANE_FN Vec<T, N> values_of(Vec<KeyOf<T>, N> keys) {
  if constexpr (std::is_same_v<T, float>) {
    return as<float>(keys ^ (as<uint32_t>(as<int32_t>(~keys) >> 31) | kFloatSign));
  } else {
    return keys;
  }
}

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
