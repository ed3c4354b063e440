#pragma once

#include "runtime/lanes/lanes.h"
#include "som/density.h"

namespace cellular::LANE_LAYER {

// A GPU waits for each load that follows a store, so both passes load in batches.
inline constexpr int kSumBatch = 8;

LANE_FN void run(const SumAlongRows& k, Item at) {
  int64_t* const sums = k.mass.row(at.x + 1);
  int64_t total = 0;
  put(sums, 0);
  for (int x = 0; x < k.weights.width; x += kSumBatch) {
    Array<uint16_t, kSumBatch> batch;
    LANE_UNROLL for (int i = 0; i < kSumBatch; ++i) batch[i] = get(k.weights.row(at.x) + x + i);
    LANE_UNROLL for (int i = 0; i < kSumBatch; ++i) put(sums + x + i + 1, total += batch[i]);
  }
}
CELLULAR_KERNEL(SumAlongRows);

LANE_FN void run(const SumDownColumns& k, Item at) {
  int64_t total = 0;
  put(k.mass.row(0) + at.x, 0);
  for (int y = 1; y < k.mass.height; y += kSumBatch) {
    Array<int64_t, kSumBatch> batch;
    LANE_UNROLL for (int i = 0; i < kSumBatch; ++i) {
      batch[i] = get(k.mass.row(min(y + i, k.mass.height - 1)) + at.x);
    }
    LANE_UNROLL for (int i = 0; i < kSumBatch; ++i) {
      if (y + i < k.mass.height) put(k.mass.row(y + i) + at.x, total += batch[i]);
    }
  }
}
CELLULAR_KERNEL(SumDownColumns);

}  // namespace cellular::LANE_LAYER
