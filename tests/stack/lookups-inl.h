#pragma once

#include "runtime/lanes/lanes.h"
#include "stack/lookups.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const LookUpBits& k, Strip<uint16_t> at) {
  const auto index = load_replicated<at.kWidth>(k.from.row(at.y), at.x + k.shift, k.from.width);
  at.store(k.to, all_bits<uint32_t>(gather_bits(k.words, convert<uint32_t>(index))) & 1);
}
CELLULAR_KERNEL(LookUpBits);

}  // namespace cellular::LANE_LAYER
