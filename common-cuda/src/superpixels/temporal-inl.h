#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/temporal.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CountStrangers& k, Item at) {
  constexpr int kWidth = CountStrangers::kRun;
  // A strange difference, in grey levels summed over the channels, is a quarter of the brightness
  // within these limits. Dark shots differ by little.
  constexpr int kLeastStrange = 4;
  constexpr int kMostStrange = 24;
  constexpr int kBlack = 3;
  using Row = Vec<int16_t, kWidth>;
  const int x = at.x * kWidth;
  Row least = INT16_MAX;
  for (int near = 0; near < 9; ++near) {
    Row difference = 0;
    LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
      const uint8_t* const past = k.past.layer(c).clamped_row(at.y + near / 3 - 1) + near % 3 - 1;
      difference += convert<int16_t>(
          apart(load<kWidth>(k.colour.layer(c).row(at.y) + x), load<kWidth>(past + x)));
    }
    least = min(least, difference);
  }
  const Row brightness = convert<int16_t>(
      max(load<kWidth>(k.colour.row(at.y) + x), load<kWidth>(k.past.row(at.y) + x)));
  const auto is_lit = (brightness > kBlack) & lanes_between<int16_t, kWidth>(0, k.colour.width - x);
  const auto is_strange = least > clamp(brightness >> 2, kLeastStrange, kMostStrange);
  atomic_add(&k.strangers->count, count_bits(bits(is_lit & is_strange)));
  atomic_add(&k.strangers->lit, count_bits(bits(is_lit)));
}
CELLULAR_KERNEL(CountStrangers);

LANE_FN void run(const CutClusters& k, Strip<int16_t> at) {
  constexpr int16_t kScatter = 20251;  // Odd, and near 2^15 over the golden ratio.
  const auto winners = at.load(k.winners);
  const auto parts = (at.load(k.past) * kScatter + winners) & INT16_MAX;
  at.store(k.winners, select(winners == kNoLabel, winners, parts));
}
CELLULAR_KERNEL(CutClusters);

LANE_FN void run(const FindAncestors& k, Item at) {
  const int piece = get(k.pieces.row(at.y) + at.x);
  const Moments sums = get(k.tallies + piece).moments();
  const float across = static_cast<float>(at.x) - sums.x / sums.area;
  const float down = static_cast<float>(at.y) - sums.y / sums.area;
  const auto distance = static_cast<uint32_t>(min(4 * (across * across + down * down), UINT16_MAX));
  atomic_min(k.ancestors + piece, distance << k.kLabelBits | get(k.past.row(at.y) + at.x));
}
CELLULAR_KERNEL(FindAncestors);

}  // namespace cellular::LANE_LAYER
