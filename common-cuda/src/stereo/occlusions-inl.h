#pragma once

#include "stereo/compare-inl.h"
#include "stereo/occlusions.h"

namespace cellular::LANE_LAYER {

template <int N>
LANE_FN Vec<int32_t, N> gather_labels(const int16_t* row, Vec<int32_t, N> columns) {
  return (gather4(row, columns + columns) << 16) >> 16;
}

LANE_FN void run(const CrossCheck& k, Strip<int32_t> at) {
  const auto own = convert<int32_t>(at.load(k.disparity.layer(at.layer)));
  const auto match = at.layer == 0 ? at.columns() - own : at.columns() + own;
  const auto seen = clamp(match, 0, k.disparity.width - 1);
  const auto gap = abs(gather_labels(k.disparity.layer(1 - at.layer).row(at.y), seen) - own);
  const auto agreement = (all_bits<int32_t>(gap <= k.tolerance) & Agreement::kPasses) |
                         (all_bits<int32_t>(gap - 1 <= k.tolerance) & Agreement::kNearly);
  at.store(k.agreement.layer(at.layer), convert<uint8_t>(keep(seen == match, agreement)),
           kDisparityMargin);
}
CELLULAR_KERNEL(CrossCheck);

// By least squares, over the passing pixels from `first` on, as far as the first step in depth.
LANE_FN float slope_from(const int16_t* disparity, const uint8_t* agreement, int first, int width) {
  int count = 0;
  int sum_x = 0;
  int sum_d = 0;
  int sum_xx = 0;
  int sum_xd = 0;
  for (int x = 0, last = 0; x < min(FillOcclusions::kSlopePixels, width - first); ++x) {
    if (get(agreement + first + x) != Agreement::kPasses) continue;
    const int d = get(disparity + first + x) - get(disparity + first);
    if (abs(d - last) > 1) break;
    last = d;
    ++count;
    sum_x += x;
    sum_d += d;
    sum_xx += x * x;
    sum_xd += x * d;
  }
  return static_cast<float>(count * sum_xd - sum_x * sum_d) /
         static_cast<float>(count * (sum_xx + FillOcclusions::kSlopeDamping) - sum_x * sum_x);
}

LANE_FN void fill_run(const FillOcclusions& k, int y, int start, int end) {
  const int width = k.disparity.width;
  int16_t* const disparity = k.disparity.row(y);
  const uint8_t* const agreement = k.agreement.row(y);
  if (start == 0) {
    const float slope = slope_from(disparity, agreement, end, width);
    const int edge = get(disparity + end);
    for (int x = 0; x < end; ++x) {
      const float rise = slope * static_cast<float>(x - end);
      put(disparity + x, clamp(edge + static_cast<int>(rise + (rise < 0 ? -0.5F : 0.5F)),
                               min(k.range.lowest, edge), max(k.range.highest, edge)));
    }
    return;
  }
  const int left = get(disparity + start - 1);
  const int right = end < width ? get(disparity + end) : left;
  const bool is_occlusion =
      16 * (right - left) >= FillOcclusions::kHiddenSixteenths * (end - start);
  const int farther = k.towards_camera > 0 ? left : right;
  const int low = is_occlusion ? farther : min(left, right);
  const int high = is_occlusion ? farther : max(left, right);
  for (int x = start; x < end; ++x) {
    const int own = get(disparity + x);
    put(disparity + x, get(agreement + x) == Agreement::kFails ? clamp(own, low, high) : own);
  }
}

LANE_FN void run(const FillOcclusions& k, Item item) {
  constexpr int kSpan = FillOcclusions::kSpan;
  constexpr int kPart = 16;
  const int width = k.disparity.width;
  const int first = item.x * kSpan;
  const uint8_t* const agreement = k.agreement.row(item.y);
  uint64_t unsure = 0;
  uint64_t failed = 0;
  LANE_UNROLL for (int x = 0; x < kSpan; x += kPart) {
    const auto part = load<kPart>(agreement + first + x);
    const auto inside = lanes_between<uint8_t, kPart>(0, width - first - x);
    unsure |= bits((part != Agreement::kPasses) & inside) << x;
    failed |= bits(part == Agreement::kFails) << x;
  }
  const uint64_t unsure_before = first > 0 && get(agreement + first - 1) != Agreement::kPasses;
  const uint64_t starts = unsure & ~(unsure << 1 | unsure_before);
  for_set_bits(starts, [&](int bit) {
    // The carry runs to the end of the run.
    const uint64_t after = (unsure + (uint64_t{1} << bit)) & ~unsure;
    const int start = first + bit;
    if (start > 0 && after != 0 && (failed & (after - 1)) >> bit == 0) return;
    int end = first + (after != 0 ? first_bit(after) : kSpan);
    while (end < width && get(agreement + end) != Agreement::kPasses) ++end;
    if (start > 0 || end < width) fill_run(k, item.y, start, end);
  });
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

LANE_FN void run(const VoteOnOcclusions& k, Strip<int32_t> at) {
  using Vote = VoteOnOcclusions;
  using Ints = Strip<int32_t>::Of<int32_t>;
  using Floats = Strip<int32_t>::Of<float>;
  constexpr int kTaps = Chequer::kTaps;
  const int width = k.from.width;
  const auto fails = [&](int dx, int dy) {
    return convert<int32_t>(at.load(k.agreement, dx, dy)) == Agreement::kFails;
  };
  const auto votes = fails(0, 0) & (at.columns() < width);
  if (!any(votes)) return at.store(k.to, at.load(k.from), kDisparityMargin);

  Array<Ints, kTaps> disparity;
  Array<Floats, kTaps> weight;
  Floats total = 0;
  const Ints own = convert<int32_t>(at.load(k.from));
  Ints low = own;
  Ints high = own;
  for (int i = 0; i < kTaps; ++i) {
    const int across = Chequer::x(i);
    const int down = Chequer::y(i);
    const int dx = across * Vote::kStep;
    const int dy = down * Vote::kStep;
    disparity[i] = convert<int32_t>(at.load(k.from, dx, dy));
    const Ints match = at.columns() - disparity[i];
    const Ints seen = clamp(match, 0, width - 1);
    const auto hides =
        (match == seen) &
        ((disparity[i] - gather_labels(k.from.layer(1).row(at.y), seen)) * k.towards_camera >
         Vote::kHidingMargin);
    Ints penalty =
        convert<int32_t>(colour_difference(k.colour, at, dx, dy)) * Vote::kColourPenalty +
        (across * across + down * down) * Vote::kPlacePenalty;
    penalty += i == kTaps / 2 ? select(match == seen, Ints(Vote::kOwnPenalty), Vote::kBorderPenalty)
                              : keep(fails(dx, dy), Ints(Vote::kFailedPenalty));
    if (any(hides & votes)) {
      const Ints agreement = gather4(k.agreement.layer(1).row(at.y), seen) & 0xFF;
      penalty += keep(hides & (agreement != Agreement::kFails), Ints(Vote::kHidingPenalty));
    }
    // A float's bits are its logarithm, joined by straight lines.
    const bool has_row = at.y + dy >= 0 && at.y + dy < k.from.height;
    weight[i] = keep(lanes_between<int32_t, at.kWidth>(-at.x - dx, has_row ? width - at.x - dx : 0),
                     as<float>((127 * Vote::kHalving - penalty) * ((1 << 23) / Vote::kHalving)));
    total += weight[i];
    low = min(low, disparity[i]);
    high = max(high, disparity[i]);
  }

  low = select(votes, low, high);
  while (any(low < high)) {
    const Ints middle = (low + high) >> 1;
    Floats above = 0;
    LANE_UNROLL for (int i = 0; i < kTaps; ++i) above += keep(disparity[i] > middle, weight[i]);
    const auto rises = (above + above > total) & (low < high);
    low = select(rises, middle + 1, low);
    high = select(rises, high, middle);
  }
  at.store(k.to, convert<int16_t>(select(votes, low, own)), kDisparityMargin);
}
CELLULAR_KERNEL(VoteOnOcclusions);

}  // namespace cellular::LANE_LAYER
