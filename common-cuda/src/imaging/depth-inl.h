#pragma once

#include "imaging/depth.h"
#include "imaging/frame-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CountDeepValues& k, Item item) {
  constexpr int kRun = 16;
  Array<Vec<uint16_t, kRun>, DepthTally::kMostDropped> above;
  LANE_UNROLL for (int i = 0; i < DepthTally::kMostDropped; ++i) above[i] = 0;
  for (int x = 0; x < k.frame.width; x += kRun) {
    const auto values = load_gray16<kRun>(k.frame, x, item.x, min(kRun, k.frame.width - x));
    LANE_UNROLL for (int i = 0; i < DepthTally::kMostDropped; ++i) {
      above[i] += min(values >> (8 + i), 1);
    }
  }
  LANE_UNROLL for (int i = 0; i < DepthTally::kMostDropped; ++i) {
    const int count = sum(convert<int32_t>(above[i]));
    if (count > 0) atomic_add(&k.tally->above[i], count);
  }
}
CELLULAR_KERNEL(CountDeepValues);

LANE_FN void run(const ChooseDepth& k, Item /*only*/) {
  int drop_bits = get(&k.tally->drop_bits);
  for (int i = 0; i < DepthTally::kMostDropped; ++i) {
    if (get(&k.tally->above[i]) > k.pixels / DepthTally::kClippedShare)
      drop_bits = max(drop_bits, i + 1);
    put(&k.tally->above[i], 0);
  }
  put(&k.tally->drop_bits, drop_bits);
}
CELLULAR_KERNEL(ChooseDepth);

}  // namespace cellular::LANE_LAYER
