#pragma once

#include "imaging/depth.h"
#include "imaging/frame-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CountDeepValues& k, Team team, CountDeepValues::Scratch& scratch) {
  constexpr int kDepths = DepthTally::kMostDropped;
  const int top = team.x * CountDeepValues::kRows;
  const int rows = min(CountDeepValues::kRows, k.frame.height - top);
  team.warps(rows, [&](int row) {
    Array<Vec<uint16_t>, kDepths> above;
    LANE_UNROLL for (int i = 0; i < kDepths; ++i) above[i] = 0;
    for (int x = 0; x < k.frame.width; x += kLanes) {
      const auto values =
          load_gray16<kLanes>(k.frame, x, top + row, min(kLanes, k.frame.width - x));
      LANE_UNROLL for (int i = 0; i < kDepths; ++i) above[i] += min(values >> (8 + i), 1);
    }
    LANE_UNROLL for (int i = 0; i < kDepths; ++i) {
      put(&scratch.above[i][row], sum(convert<int32_t>(above[i])));
    }
  });
  team.items(kDepths, [&](int i) {
    int count = 0;
    for (int row = 0; row < rows; ++row) count += get(&scratch.above[i][row]);
    if (count > 0) atomic_add(&k.tally->above[i], count);
  });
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
