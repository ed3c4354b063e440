#pragma once

#include "stereo/compare-inl.h"
#include "stereo/finishing.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CrossCheck& k, Strip<int32_t> at) {
  const auto own = convert<int32_t>(at.load(k.disparity.layer(at.layer)));
  const auto match = at.layer == 0 ? at.columns() - own : at.columns() + own;
  const auto seen = clamp(match, 0, k.disparity.width - 1);
  const auto theirs = (gather4(k.disparity.layer(1 - at.layer).row(at.y), seen + seen) << 16) >> 16;
  const auto gap = abs(theirs - own);
  const auto agreement = (all_bits<int32_t>(gap <= k.tolerance) & Agreement::kPasses) |
                         (all_bits<int32_t>(gap - 1 <= k.tolerance) & Agreement::kNearly);
  at.store(k.agreement.layer(at.layer), convert<uint8_t>(keep(seen == match, agreement)));
}
CELLULAR_KERNEL(CrossCheck);

LANE_FN void run(const FillOcclusions& k, Item item) {
  constexpr int kSpan = FillOcclusions::kSpan;
  const int width = k.disparity.width;
  const int first = item.x * kSpan;
  const uint8_t* const agreement = k.agreement.row(item.y);
  int16_t* const disparity = k.disparity.row(item.y);

  const uint64_t failed = bits((load<kSpan>(agreement + first) != Agreement::kPasses) &
                               lanes_between<uint8_t, kSpan>(0, width - first));
  const uint64_t failed_before =
      first > 0 && get(agreement + first - 1) != Agreement::kPasses ? 1 : 0;
  for (uint64_t starts = failed & ~(failed << 1 | failed_before); starts != 0;
       starts &= starts - 1) {
    const int start = first + first_bit(starts);
    int end = start + 1;
    while (end < width && get(agreement + end) != Agreement::kPasses) ++end;
    if (start == 0 && end == width) return;

    const int background = min(get(disparity + (start > 0 ? start - 1 : end)),
                               get(disparity + (end < width ? end : start - 1)));
    const int leeway = start > 0 && end < width ? 1 : 0;
    for (int x = start; x < end; ++x) {
      const int own = get(disparity + x);
      put(disparity + x, abs(own - background) > leeway ? background : own);
    }
  }
}
CELLULAR_KERNEL(FillOcclusions);

/// Disparities with weights.
class WeightedSamples {
 public:
  LANE_FN WeightedSamples(int disparity, int weight) : lowest_(disparity), highest_(disparity) {
    add(disparity, weight);
  }

  LANE_FN void add(int disparity, int weight) {
    // Neighbouring samples mostly agree, which keeps the list short.
    if (size_ == 0 || votes_[size_ - 1].disparity != disparity) votes_[size_++] = {disparity, 0};
    votes_[size_ - 1].weight += weight;
    total_ += weight;
    lowest_ = min(lowest_, disparity);
    highest_ = max(highest_, disparity);
  }

  /// The lower one wins a tie.
  LANE_FN int median() const {
    int low = lowest_;
    for (int high = highest_; low < high;) {
      const int middle = (low + high) >> 1;
      int above = 0;
      for (int i = 0; i < size_; ++i)
        above += votes_[i].weight & -static_cast<int>(votes_[i].disparity > middle);
      if (above > total_ / 2) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  struct Vote {
    int disparity;
    int weight;
  };

  Array<Vote, VoteOnOcclusions::kSide * VoteOnOcclusions::kSide> votes_;
  int size_ = 0;
  int total_ = 0;
  int lowest_;
  int highest_;
};

LANE_FN void run(const VoteOnOcclusions& k, Item item) {
  constexpr int kRadius = VoteOnOcclusions::kRadius;
  constexpr int kStep = VoteOnOcclusions::kStep;
  const int x = item.x;
  const int y = item.y;
  if (get(k.agreement.row(y) + x) != Agreement::kFails) return;
  const int width = k.disparity.width;
  const auto is_inside = [&](int disparity) { return x - disparity >= 0 && x - disparity < width; };
  const auto would_hide = [&](int disparity) {
    return is_inside(disparity) &&
           get(k.agreement.layer(1).row(y) + x - disparity) != Agreement::kFails &&
           get(k.disparity.layer(1).row(y) + x - disparity) < disparity - 1;
  };
  const auto channel = [&](int c, int at_x, int at_y) -> int {
    return get(k.colour.layer(c).row(at_y) + at_x);
  };
  const Array<int, 3> colour{channel(0, x, y), channel(1, x, y), channel(2, x, y)};

  const int own = get(k.disparity.row(y) + x);
  WeightedSamples samples(own, would_hide(own)  ? 1
                               : is_inside(own) ? k.own_weight
                                                : k.border_weight);
  for (int j = -min(kRadius, y / kStep); j <= min(kRadius, (k.disparity.height - 1 - y) / kStep);
       ++j) {
    for (int i = -min(kRadius, x / kStep); i <= min(kRadius, (width - 1 - x) / kStep); ++i) {
      const int at_x = x + i * kStep;
      const int at_y = y + j * kStep;
      if (get(k.agreement.row(at_y) + at_x) != Agreement::kPasses) continue;
      int step = 0;
      LANE_UNROLL for (int c = 0; c < 3; ++c) step =
          max(step, abs(channel(c, at_x, at_y) - colour[c]));
      const int disparity = get(k.disparity.row(at_y) + at_x);
      if (step >= VoteOnOcclusions::kColourSteps || would_hide(disparity)) continue;
      samples.add(disparity,
                  k.colour_weight[step] *
                      k.place_weight[(j + kRadius) * VoteOnOcclusions::kSide + i + kRadius]);
    }
  }
  put(k.disparity.row(y) + x, samples.median());
}
CELLULAR_KERNEL(VoteOnOcclusions);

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
  auto counts = within_borders(match) & within_borders(at.columns());
  if (k.agreement) counts = counts & (convert<int32_t>(at.load(k.agreement)) != Agreement::kFails);
  const auto curvature = convert<int32_t>((nearer + farther - here - here) * scale + 0.5F);
  const auto weight = keep(counts, max(curvature, -MeasureFractions::kMostWeight / 2)) +
                      MeasureFractions::kLeastWeight;
  const auto pull = keep(counts, convert<int32_t>((farther - nearer) * scale * 8));
  at.store(k.weight, convert<int16_t>(weight), PoolFractions::kRadius);
  at.store(k.moment, convert<int16_t>(((weight * (whole << 4) + pull) << 16) >> 16),
           PoolFractions::kRadius);
}
CELLULAR_KERNEL(MeasureFractions);

/// Rounded, for a positive divisor and a quotient within 2^10.
template <int N>
LANE_FN Vec<int16_t, N> quotient(Vec<int16_t, N> dividend, Vec<int16_t, N> divisor) {
  const auto ratio = convert<float>(dividend) / convert<float>(divisor);
  return convert<int16_t>(clamp(ratio, -1024, 1024) + 1024.5F) - 1024;
}

LANE_FN void run(const PoolFractions& k, Strip<int16_t> at) {
  constexpr int kRadius = PoolFractions::kRadius;
  constexpr int kSide = 2 * kRadius + 1;
  const auto centre = at.load(k.whole);
  Strip<int16_t>::Of<int16_t> weight = 0;
  Strip<int16_t>::Of<int16_t> moment = 0;
  LANE_UNROLL for (int i = 0; i < kSide * kSide; ++i) {
    const auto tap = [&](const Plane<const int16_t>& plane) {
      return at.load(plane, i % kSide - kRadius, i / kSide - kRadius);
    };
    const auto counts = abs(tap(k.whole) - centre) <= 1;
    weight += keep(counts, tap(k.weight));
    moment += keep(counts, tap(k.moment));
  }
  // The moment about the pixel's own disparity is small, so the sums' wrapping cancels.
  const auto fraction = quotient(moment - weight * (centre << 4), max(weight, kSide));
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
  const auto back = at.load_exact(k.steadied) - now;
  const auto holds = (convert<int16_t>(at.load(k.change_penalty)) != 0) & (abs(back) <= 16);
  // Halved towards 0, so that it comes to rest on a value that stays.
  at.store(k.steadied, now + keep(holds, (back - all_bits<int16_t>(back < 0)) >> 1));
}
CELLULAR_KERNEL(SteadyFractions);

}  // namespace cellular::LANE_LAYER
