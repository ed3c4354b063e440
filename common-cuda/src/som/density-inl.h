#pragma once

#include <cfloat>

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

LANE_FN uint32_t bits_of(float value) {
  uint32_t pattern = 0;
  __builtin_memcpy(&pattern, &value, sizeof pattern);
  return pattern;
}

LANE_FN void run(const SurveyMap& k, Item at) {
  float greatest = 0;
  for (int x = at.x * k.kRun; x < min((at.x + 1) * k.kRun, k.map.width); ++x) {
    const float value = get(k.map.row(at.y) + x);
    if (!(value >= 0) && value != SurveyMap::kInvalidDisparity) {
      atomic_min(&k.survey->first_fault, at.y * k.map.width + x);
      return;
    }
    if (value <= 0 || value >= FLT_MAX) continue;
    greatest = max(value, greatest);
    if ((x + at.y) % k.kRun == 0) atomic_add(&k.survey->exponents[bits_of(value) >> 23], 1);
  }
  atomic_min(&k.survey->inverted_greatest, ~bits_of(greatest));
}
CELLULAR_KERNEL(SurveyMap);

LANE_FN void run(const ScaleMap& k, Strip<float> at) {
  const auto values = at.load_exact(k.map);
  const auto share = keep(values < FLT_MAX, clamp(values, 0, k.greatest)) / k.greatest;
  at.store(k.weights, convert<uint16_t>(clamp(share * UINT16_MAX + 0.5F, 1, UINT16_MAX)));
}
CELLULAR_KERNEL(ScaleMap);

LANE_FN void run(const RaiseContrast& k, Item at) {
  const auto weight = static_cast<float>(get(k.from.row(at.y) + at.x));
  put(k.to.row(at.y) + at.x,
      static_cast<uint16_t>(clamp(weight * square_root(weight / k.greatest), 1, UINT16_MAX)));
}
CELLULAR_KERNEL(RaiseContrast);

}  // namespace cellular::LANE_LAYER
