#pragma once

#include <cfloat>

#include "runtime/lanes/lanes.h"
#include "som/density_map.h"

namespace cellular::LANE_LAYER {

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
