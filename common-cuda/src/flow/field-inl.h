#pragma once

#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const StartField& k, Item item) {
  float* const place = item.in(k.field);
  const float value = k.guess ? guessed(k.guess, k.level, item.x, item.y, item.layer) : 0;
  put(place, value);
  if (item.x == 0) put(place - 1, value);
  if (item.x == k.field.width - 1) put(place + 1, value);
}
CELLULAR_KERNEL(StartField);

LANE_FN void run(const EnlargeField& k, Strip<float> at) {
  at.store(k.to.layer(at.layer), enlarged(k.from.layer(at.layer), at), 1);
}
CELLULAR_KERNEL(EnlargeField);

LANE_FN void run(const HalveField& k, Strip<float> at) {
  const auto pairs = [&](int y) {
    const auto both =
        load_interleaved<2, at.kWidth>(k.from.layer(at.layer).clamped_row(y) + 2 * at.x);
    return both[0] + both[1];
  };
  at.store(k.to.layer(at.layer), (pairs(2 * at.y) + pairs(2 * at.y + 1)) * 0.125F, 1);
}
CELLULAR_KERNEL(HalveField);

LANE_FN void run(const MedianOfField& k, Strip<float> at) {
  const Plane<const float> from = k.from.layer(at.layer);
  Array<Floats, 9> window;
  LANE_UNROLL for (int i = 0; i < 9; ++i) window[i] = at.load(from, i / 3 - 1, i % 3 - 1);
  at.store(k.to.layer(at.layer), median_of_nine(window), kFieldMargin);
}
CELLULAR_KERNEL(MedianOfField);

LANE_FN void run(const WeighMatches& k, Strip<float> at) {
  const Floats gap = at.load_exact(k.warped.layer(2 * at.layer + 1)) * WeighMatches::kSharpness;
  at.store(k.warped.layer(2 * at.layer), rough_inverse(1.F + gap * gap), kFieldMargin);
}
CELLULAR_KERNEL(WeighMatches);

inline constexpr float kMedianSharpness = 0.06F;
/// Halvings of the range of the samples.
inline constexpr int kBisections = 7;
inline constexpr int kDiscSamples = 21;

/// Calls f(i, dx, dy) for an eighth of the pixels of the disc. Alternate rows and columns are drawn
/// in by one, or a pixel would never meet its neighbours and the result would be chequered.
template <class F>
LANE_FN void over_disc(const F& f) {
  const auto drawn_in = [](int d, int other) { return other % 4 == 0 ? d : d - clamp(d, -1, 1); };
  int i = 0;
  LANE_UNROLL for (int dy = -kFieldMargin; dy <= kFieldMargin; dy += 2) {
    LANE_UNROLL for (int dx = -kFieldMargin; dx <= kFieldMargin; dx += 2) {
      if (dx * dx + dy * dy < 49 && (dx + dy) % 4 == 0) f(i++, drawn_in(dx, dy), drawn_in(dy, dx));
    }
  }
}

// Weights are integers so that their sums are exact.
LANE_FN Floats weighted_median(const Plane<const float>& field, Strip<float> at,
                               const Array<Ints, kDiscSamples>& weight, Ints total) {
  Array<Floats, kDiscSamples> value;
  Floats low = at.load(field);
  Floats high = low;
  over_disc([&](int i, int dx, int dy) {
    value[i] = at.load(field, dx, dy);
    low = min(low, value[i]);
    high = max(high, value[i]);
  });
  for (int step = 0; step < kBisections; ++step) {
    const Floats pivot = (low + high) * 0.5F;
    Ints below = 0;
    LANE_UNROLL for (int i = 0; i < kDiscSamples; ++i) below += keep(value[i] <= pivot, weight[i]);
    const auto short_of_half = below + below < total;
    low = select(short_of_half, pivot, low);
    high = select(short_of_half, high, pivot);
  }
  return (low + high) * 0.5F;
}

LANE_FN void run(const WeightedMedianOfField& k, Strip<float> at) {
  const Plane<const float> from = k.from.layer(2 * at.layer);
  const Plane<float> to = k.to.layer(2 * at.layer);
  Floats spread = 0;
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    const auto change = [&](int dx, int dy) {
      return abs(at.load(from.layer(c), dx, dy) + at.load(from.layer(c), -dx, -dy) -
                 2.F * at.load(from.layer(c)));
    };
    spread = max(max(change(kFieldMargin, 0), change(0, kFieldMargin)), spread);
  }
  const auto uneven = (spread > k.least_bend) & lanes_between<float, at.kWidth>(0, at.count);
  if (!any(uneven)) {
    LANE_UNROLL for (int c = 0; c < 2; ++c) at.store(to.layer(c), at.load(from.layer(c)), 1);
    return;
  }

  const Plane<const int32_t> guide = k.frames[at.layer].guide;
  Array<Ints, kDiscSamples> weight;
  Ints total = 0;
  over_disc([&](int i, int dx, int dy) {
    const Floats like = likeness(at.load(guide, dx, dy), at.load(guide), kMedianSharpness);
    const Floats match = keep(uneven, at.load(k.warped.layer(2 * at.layer), dx, dy));
    total += weight[i] = convert<int32_t>(like * like * match * 4096.F) + 1;
  });
  for (int c = 0; c < 2; ++c) {
    const Floats median = weighted_median(from.layer(c), at, weight, total);
    at.store(to.layer(c), select(uneven, median, at.load(from.layer(c))), 1);
  }
}
CELLULAR_KERNEL(WeightedMedianOfField);

}  // namespace cellular::LANE_LAYER
