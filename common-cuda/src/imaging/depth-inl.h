#pragma once

#include "imaging/depth.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const FindUsedBits& k, Item item) {
  constexpr int kRun = 16;
  const auto* const row = reinterpret_cast<const uint16_t*>(k.frame.planes[0].row(item.x));
  Vec<uint16_t, kRun> used = 0;
  for (int x = 0; x < k.frame.width; x += kRun)
    used |= load<kRun>(row + x, min(kRun, k.frame.width - x));
  uint32_t all = 0;
  for (int lane = 0; lane < kRun; ++lane) all |= extract(used, lane);
  atomic_or(k.used, all);
}
CELLULAR_KERNEL(FindUsedBits);

}  // namespace cellular::LANE_LAYER
