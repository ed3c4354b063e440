// Hints for long serial loops on a GPU, where one warp would otherwise wait for each load in turn.
// A CPU runs ahead by itself.
#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// Fetches that are in flight together. Each takes registers.
#ifdef LANES_HIGHWAY
inline constexpr int kBatch = 1;
#else
inline constexpr int kBatch = 4;
#endif

/// use(i, fetch(i)) for i from 0 up to `count`, in order. Fetches may run several steps early, so
/// they must not read what `use` writes.
template <class Fetch, class Use>
LANE_FN void overlapped(int count, const Fetch& fetch, const Use& use) {
#ifdef LANES_HIGHWAY
  for (int i = 0; i < count; ++i) use(i, fetch(i));
#else
  for (int first = 0; first < count; first += kBatch) {
    Array<decltype(fetch(0)), kBatch> fetched;
    LANE_UNROLL for (int i = 0; i < kBatch; ++i) fetched[i] = fetch(min(first + i, count - 1));
    LANE_UNROLL for (int i = 0; i < kBatch; ++i) {
      if (first + i < count) use(first + i, fetched[i]);
    }
  }
#endif
}

enum class Order { rising, falling };

/// `overlapped` in either order, for `count` rounded up to whole batches, and `Most` at most. A GPU
/// unrolls it, so an array that is indexed by i stays in registers.
template <int Most, Order Way, class Fetch, class Use>
LANE_FN void unrolled(int count, const Fetch& fetch, const Use& use) {
  const auto nth = [](int n, int size) { return Way == Order::rising ? n : size - 1 - n; };
#ifdef LANES_HIGHWAY
  for (int n = 0; n < count; ++n) use(nth(n, count), fetch(nth(n, count)));
#else
  static_assert(Most % kBatch == 0);
  LANE_UNROLL for (int batch = 0; batch < Most / kBatch; ++batch) {
    const int first = nth(batch, Most / kBatch) * kBatch;
    if (Way == Order::rising && first >= count) break;
    if (first >= count) continue;
    Array<decltype(fetch(0)), kBatch> fetched;
    LANE_UNROLL for (int n = 0; n < kBatch; ++n) fetched[n] = fetch(first + nth(n, kBatch));
    LANE_UNROLL for (int n = 0; n < kBatch; ++n) use(first + nth(n, kBatch), fetched[n]);
  }
#endif
}

/// Asks for up to kLanes vectors of bytes to be brought into a GPU's nearest cache.
LANE_FN void warm([[maybe_unused]] const uint8_t* vectors, [[maybe_unused]] int count) {
#ifdef LANES_WARP
  if (threadIdx.x < count)
    asm volatile("prefetch.global.L1 [%0];" ::"l"(vectors + threadIdx.x * kLanes));
#endif
}

}  // namespace cellular::LANE_LAYER
