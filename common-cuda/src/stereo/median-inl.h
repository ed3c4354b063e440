#pragma once

#include "stereo/colours-inl.h"
#include "stereo/median.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const PadDisparities& k, Item item) {
  int16_t* const first = k.disparity.row(item.x);
  int16_t* const last = first + k.disparity.width - 1;
  for (int i = 1; i <= kDisparityMargin; ++i) {
    put(first - i, get(first));
    put(last + i, get(last));
  }
}
CELLULAR_KERNEL(PadDisparities);

// Bisects on the value, in bytes above the window's lowest disparity.
LANE_FN void run(const WeightedMedian& k, Strip<uint8_t> at) {
  using Labels = Strip<uint8_t>::Of<int16_t>;
  constexpr int kTaps = 25;
  const auto tap = [&](int i) {
    return at.load(k.from, (i % 5 - 2) * k.step, (i / 5 - 2) * k.step);
  };
  const auto inside = lanes_between<uint8_t, at.kWidth>(0, at.count);

  Labels median = tap(0);
  Labels highest = median;
  LANE_UNROLL for (int i = 1; i < kTaps; ++i) {
    median = min(median, tap(i));
    highest = max(highest, tap(i));
  }

  Array<StripBytes, kTaps> weight;
  StripBytes total = 0;
  LANE_UNROLL for (int i = 0; i < kTaps; ++i) {
    const StripBytes step = colour_step(k.colour, at, (i % 5 - 2) * k.step, (i / 5 - 2) * k.step);
    total += weight[i] = lookup(k.weight_of_step, step);
  }

  // A rise of 255 may have saturated, so the search goes on from there.
  for (StripBytes rise = 255; any((rise == 255) & inside); median += convert<int16_t>(rise)) {
    Array<StripBytes, kTaps> height;
    LANE_UNROLL for (int i = 0; i < kTaps; ++i) height[i] = convert<uint8_t>(tap(i) - median);
    const StripBytes spread = keep(inside, convert<uint8_t>(highest - median));
    rise = 0;
    for (int bit = 128; bit > 0; bit /= 2) {
      if (!any(spread >= bit)) continue;
      const StripBytes trial = rise | bit;
      StripBytes above = 0;
      LANE_UNROLL for (int i = 0; i < kTaps; ++i) above += keep(height[i] >= trial, weight[i]);
      rise = select(above > (total >> 1), trial, rise);
    }
  }
  at.store(k.to, median, kDisparityMargin);
}
CELLULAR_KERNEL(WeightedMedian);

}  // namespace cellular::LANE_LAYER
