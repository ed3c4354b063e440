// Two more ways to load lanes, on every layer.
#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

#ifdef LANES_HIGHWAY
namespace detail {
template <class T>
[[gnu::noinline]] void replicate(T* to, int count, const T* row, int first, int width) {
  for (int i = 0; i < count; ++i) to[i] = row[clamp(first + i, 0, width - 1)];
}
}  // namespace detail
#endif

/// Lane i is row[first + i], or the nearer end of the row if that is outside its `width` elements.
template <int N = kLanes, class T>
LANE_FN Vec<T, N> load_replicated(const T* row, int first, int width) {
#ifdef LANES_HIGHWAY
  if (first >= 0 && first + N <= width) return load<N>(row + first);
  detail::Spill<T, N> spill;
  detail::replicate(spill.lanes, N, row, first, width);
  return load<N>(spill.lanes);
#else
  Vec<T, N> v;
  LANE_FOR_PARTS(i, v) {
    const int lane = lane_of<N>(i);
    v.part[i] = detail::read<N>(row + clamp(first + lane, 0, width - 1), lane);
  }
  return v;
#endif
}

/// Lane i is bit index[i] of an array, counted from the lowest bit of the first word.
template <int N>
LANE_FN Mask<4, N> gather_bits(const uint32_t* words, Vec<uint32_t, N> index) {
  Vec<uint32_t, N> word = gather(words, as<int32_t>(index >> 5));
  const Vec<uint32_t, N> to_sign = ~index & 31;
  LANE_FOR_PARTS(i, word) word.part[i] = word.part[i] << to_sign.part[i];
  return as<int32_t>(word) < 0;
}

}  // namespace cellular::LANE_LAYER
