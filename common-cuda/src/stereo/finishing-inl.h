#pragma once

#include "stereo/compare-inl.h"
#include "stereo/finishing.h"

namespace cellular::LANE_LAYER {

// Bisects on the value, in bytes above the window's lowest disparity.
LANE_FN void run(const WeightedMedian& k, Strip<uint8_t> at) {
  using Labels = Strip<uint8_t>::Of<int16_t>;
  constexpr int kTaps = Chequer::kTaps;
  const auto tap = [&](int i) {
    return at.load(k.from, Chequer::x(i) * k.step, Chequer::y(i) * k.step);
  };
  const auto inside = lanes_between<uint8_t, at.kWidth>(0, at.count);

  Labels median = tap(0);
  Labels highest = median;
  LANE_UNROLL for (int i = 1; i < kTaps; ++i) {
    median = min(median, tap(i));
    highest = max(highest, tap(i));
  }

  const auto gap = [&](int dx, int dy) { return abs(at.load(k.from, dx, dy) - at.load(k.from)); };
  const Labels strays = max(min(gap(-1, 0), gap(1, 0)), min(gap(0, -1), gap(0, 1)));
  Array<StripBytes, kTaps> weight;
  StripBytes total = 0;
  LANE_UNROLL for (int i = 0; i < kTaps; ++i) {
    weight[i] = lookup(k.weight_of_step,
                       colour_step(k.colour, at, Chequer::x(i) * k.step, Chequer::y(i) * k.step));
    if (i == kTaps / 2) {
      weight[i] = clamp(keep(convert<uint8_t>(strays) <= 1, at.load(k.agreement)),
                        WeightedMedian::kFailedWeight, WeightedMedian::kOwnWeight);
    }
    total += weight[i];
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

LANE_FN void run(const MeasureFractions& k, Strip<int32_t> at) {
  using Floats = Strip<int32_t>::Of<float>;
  const auto whole = convert<int32_t>(at.load(k.whole));
  const auto match = at.columns() - whole;
  // The gradients at the borders are one-sided, and beyond them there are none.
  const auto within_borders = [&](Strip<int32_t>::Of<int32_t> x) {
    return (x >= 2) & (x < k.whole.width - 2);
  };
  const auto inside = clamp(match, 1, max(k.whole.width - 2, 1));
  const Plane<const uint8_t> left = k.features.texture_of(0).layer(StereoFeatures::kGradient);
  const auto right =
      gather4(k.features.texture_of(1).layer(StereoFeatures::kGradient).row(at.y), inside - 1);
  const auto square = [&](int left_dx, int right_dx) {
    const Floats gap = convert<float>(convert<int32_t>(at.load(left, left_dx)) -
                                      ((right >> (8 + 8 * right_dx)) & 0xFF));
    return gap * gap;
  };
  // Each view takes the step in turn, so that an exact match has no fraction.
  const Floats nearer = (square(0, -1) + square(1, 0)) * 0.5F;
  const Floats here = square(0, 0);
  const Floats farther = (square(0, 1) + square(-1, 0)) * 0.5F;

  const Floats scale =
      MeasureFractions::kMostWeight /
      (nearer + here + farther + MeasureFractions::kStrongLevels * MeasureFractions::kStrongLevels);
  const auto counts = within_borders(match) & within_borders(at.columns()) &
                      (convert<int32_t>(at.load(k.agreement)) != Agreement::kFails);
  const auto curvature = convert<int32_t>((nearer + farther - here - here) * scale + 0.5F);
  const auto weight = keep(counts, max(curvature, -MeasureFractions::kMostWeight / 2)) +
                      MeasureFractions::kLeastWeight;
  const auto pull = keep(counts, convert<int32_t>((farther - nearer) * scale * 8));
  at.store(k.weight, convert<int16_t>(weight), Chequer::kRadius);
  at.store(k.moment, convert<int16_t>(((weight * (whole << 4) + pull) << 16) >> 16),
           Chequer::kRadius);
}
CELLULAR_KERNEL(MeasureFractions);

/// Rounded, for a positive divisor and a quotient within 2^10.
template <int N>
LANE_FN Vec<int16_t, N> quotient(Vec<int16_t, N> dividend, Vec<int16_t, N> divisor) {
  const auto ratio = convert<float>(dividend) / convert<float>(divisor);
  return convert<int16_t>(clamp(ratio, -1024, 1024) + 1024.5F) - 1024;
}

LANE_FN void run(const PoolFractions& k, Strip<int16_t> at) {
  const auto centre = at.load(k.whole);
  Strip<int16_t>::Of<int16_t> weight = 0;
  Strip<int16_t>::Of<int16_t> moment = 0;
  LANE_UNROLL for (int i = 0; i < Chequer::kTaps; ++i) {
    const auto tap = [&](const Plane<const int16_t>& plane) {
      return at.load(plane, Chequer::x(i), Chequer::y(i));
    };
    const auto counts = abs(tap(k.whole) - centre) <= 1;
    weight += keep(counts, tap(k.weight));
    moment += keep(counts, tap(k.moment));
  }
  // The moment about the pixel's own disparity is small, so the sums' wrapping cancels.
  const auto fraction =
      quotient(moment - weight * (centre << 4), max(weight, PoolFractions::kLeastWeight));
  at.store(k.sixteenths, add_sat(centre << 4, clamp(fraction, -16, 16)));
}
CELLULAR_KERNEL(PoolFractions);

LANE_FN void run(const SmoothSurfaces& k, Strip<int16_t> at) {
  const auto centre = at.load(k.from);
  const auto has_columns =
      lanes_between<int16_t, at.kWidth>(k.step - at.x, k.from.width - k.step - at.x);
  const bool has_rows = at.y >= k.step && at.y + k.step < k.from.height;
  Strip<int16_t>::Of<int16_t> bends = 0;
  Strip<int16_t>::Of<int16_t> count = 1;
  LANE_UNROLL for (int way = 0; way < 4; ++way) {
    const int dx = way == 0 ? k.step : (way - 2) * k.step;
    const int dy = way == 0 ? 0 : k.step;
    if (dy != 0 && !has_rows) continue;
    const auto ahead = at.load(k.from, dx, dy) - centre;
    const auto behind = at.load(k.from, -dx, -dy) - centre;
    const auto bend = add_sat(ahead, behind);
    // No surface that can be matched rises by more than about a pixel in each.
    auto counts = (abs(bend) < k.most_bend) & (abs(ahead) < 16 + 8 * k.step);
    if (dx != 0) counts = counts & has_columns;
    bends += keep(counts, bend);
    count += all_bits<int16_t>(counts) & 2;
  }
  at.store(k.to, add_sat(centre, quotient(bends, count)));
}
CELLULAR_KERNEL(SmoothSurfaces);

LANE_FN void run(const SteadyFractions& k, Strip<int16_t> at) {
  const auto now = at.load(k.sixteenths);
  if (!k.change_penalty) return at.store(k.steadied, now);
  const auto back = sub_sat(at.load_exact(k.steadied), now);
  const auto holds =
      (convert<int16_t>(at.load(k.change_penalty)) != 0) & (clamp(back, -16, 16) == back);
  // Halved towards 0, so that it comes to rest on a value that stays.
  at.store(k.steadied, now + keep(holds, (back - all_bits<int16_t>(back < 0)) >> 1));
}
CELLULAR_KERNEL(SteadyFractions);

}  // namespace cellular::LANE_LAYER
