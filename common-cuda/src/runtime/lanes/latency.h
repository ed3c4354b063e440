// A form for long serial loops on a GPU, where one warp would otherwise wait for each load in turn.
// A CPU runs ahead by itself.
#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// use(i, fetch(i)) for i from 0 up to `count`, in order. Fetches may run several steps early, so
/// they must not read what `use` writes.
template <class Fetch, class Use>
LANE_FN void overlapped(int count, const Fetch& fetch, const Use& use) {
#ifdef LANES_HIGHWAY
  for (int i = 0; i < count; ++i) use(i, fetch(i));
#else
  constexpr int kBatch = 4;  // Fetches that are in flight together. Each takes registers.
  for (int first = 0; first < count; first += kBatch) {
    Array<decltype(fetch(0)), kBatch> fetched;
    LANE_UNROLL for (int i = 0; i < kBatch; ++i) fetched[i] = fetch(min(first + i, count - 1));
    LANE_UNROLL for (int i = 0; i < kBatch; ++i) {
      if (first + i < count) use(first + i, fetched[i]);
    }
  }
#endif
}

}  // namespace cellular::LANE_LAYER
