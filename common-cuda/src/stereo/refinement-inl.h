#pragma once

#include "stereo/colour_step-inl.h"
#include "stereo/refinement.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CrossCheck& k, Strip<int32_t> at) {
  const auto own = convert<int32_t>(at.load(k.disparity));
  const auto match = at.columns() - own;
  const auto seen = clamp(match, 0, k.disparity.width - 1);
  const auto theirs = (gather4(k.disparity.layer(1).row(at.y), seen + seen) << 16) >> 16;
  const auto agrees = (seen == match) & (abs(theirs - own) <= k.tolerance);
  at.store(k.consistent, convert<uint8_t>(all_bits<int32_t>(agrees) & 255));
}
CELLULAR_KERNEL(CrossCheck);

LANE_FN void run(const FillOcclusions& k, Item item) {
  constexpr int kSpan = FillOcclusions::kSpan;
  const int width = k.disparity.width;
  const int first = item.x * kSpan;
  const uint8_t* const consistent = k.consistent.row(item.y);
  int16_t* const disparity = k.disparity.row(item.y);

  const uint64_t failed = bits((load<kSpan>(consistent + first) == 0) &
                               lanes_between<uint8_t, kSpan>(0, width - first));
  const uint64_t failed_before = first > 0 && get(consistent + first - 1) == 0 ? 1 : 0;
  for (uint64_t starts = failed & ~(failed << 1 | failed_before); starts != 0;
       starts &= starts - 1) {
    const int start = first + first_bit(starts);
    int end = start + 1;
    while (end < width && get(consistent + end) == 0) ++end;
    if (start == 0 && end == width) return;

    const int background = min(get(disparity + (start > 0 ? start - 1 : end)),
                               get(disparity + (end < width ? end : start - 1)));
    for (int x = start; x < end; ++x) {
      const int own = get(disparity + x);
      put(disparity + x, abs(own - background) > 1 ? background : own);
    }
  }
}
CELLULAR_KERNEL(FillOcclusions);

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
  using Bytes = Strip<uint8_t>::Of<uint8_t>;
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

  Array<Bytes, kTaps> weight;
  Bytes total = 0;
  LANE_UNROLL for (int i = 0; i < kTaps; ++i) {
    const Bytes step = colour_step(k.colour, at, (i % 5 - 2) * k.step, (i / 5 - 2) * k.step);
    total += weight[i] = lookup(k.weight_of_step, step);
  }

  // A rise of 255 may have saturated, so the search goes on from there.
  for (Bytes rise = 255; any((rise == 255) & inside); median += convert<int16_t>(rise)) {
    Array<Bytes, kTaps> height;
    LANE_UNROLL for (int i = 0; i < kTaps; ++i) height[i] = convert<uint8_t>(tap(i) - median);
    const Bytes spread = keep(inside, convert<uint8_t>(highest - median));
    rise = 0;
    for (int bit = 128; bit > 0; bit /= 2) {
      if (!any(spread >= bit)) continue;
      const Bytes trial = rise | bit;
      Bytes above = 0;
      LANE_UNROLL for (int i = 0; i < kTaps; ++i) above += keep(height[i] >= trial, weight[i]);
      rise = select(above > (total >> 1), trial, rise);
    }
  }
  at.store(k.to, median, kDisparityMargin);
}
CELLULAR_KERNEL(WeightedMedian);

}  // namespace cellular::LANE_LAYER
