#pragma once

#include <cfloat>

#include "runtime/lanes/lanes.h"
#include "som/density_map.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const SurveyMap& k, Item at) {
  float greatest = 0;
  for (int x = at.x * k.kRun; x < min((at.x + 1) * k.kRun, k.map.width); ++x) {
    const float value = get(k.map.row(at.y) + x);
    if (!(value >= 0)) {
      atomic_min(&k.survey->first_fault, at.y * k.map.width + x);
      return;
    }
    if (value < FLT_MAX) greatest = max(value, greatest);
  }
  uint32_t pattern = 0;
  __builtin_memcpy(&pattern, &greatest, sizeof pattern);
  atomic_min(&k.survey->inverted_greatest, ~pattern);
}
CELLULAR_KERNEL(SurveyMap);

LANE_FN void run(const ScaleMap& k, Strip<float> at) {
  const auto values = at.load_exact(k.map);
  const auto share = keep(values <= k.greatest, values) / k.greatest;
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
