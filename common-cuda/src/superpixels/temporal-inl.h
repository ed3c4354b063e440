#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/temporal.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CountStrangers& k, Item at) {
  constexpr int kWidth = 16;
  // A strange difference, in grey levels summed over the channels, is a quarter of the brightness
  // within these limits. Dark shots differ by little.
  constexpr int kLeastStrange = 4;
  constexpr int kMostStrange = 24;
  constexpr int kBlack = 3;
  using Row = Vec<int16_t, kWidth>;
  int count = 0;
  int lit = 0;
  for (int x = 0; x < k.colour.width; x += kWidth) {
    Row least = INT16_MAX;
    for (int near = 0; near < 9; ++near) {
      Row difference = 0;
      LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
        const uint8_t* const past = k.past.layer(c).clamped_row(at.x + near / 3 - 1) + near % 3 - 1;
        difference += convert<int16_t>(
            apart(load<kWidth>(k.colour.layer(c).row(at.x) + x), load<kWidth>(past + x)));
      }
      least = min(least, difference);
    }
    const Row brightness = convert<int16_t>(
        max(load<kWidth>(k.colour.row(at.x) + x), load<kWidth>(k.past.row(at.x) + x)));
    const auto is_lit =
        (brightness > kBlack) & lanes_between<int16_t, kWidth>(0, k.colour.width - x);
    count +=
        count_bits(bits(is_lit & (least > clamp(brightness >> 2, kLeastStrange, kMostStrange))));
    lit += count_bits(bits(is_lit));
  }
  atomic_add(&k.strangers->count, count);
  atomic_add(&k.strangers->lit, lit);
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
  for (int x = 0; x < k.pieces.width; ++x) {
    const int piece = get(k.pieces.row(at.x) + x);
    const Moments sums = get(k.tallies + piece).moments();
    const float across = static_cast<float>(x) - sums.x / sums.area;
    const float down = static_cast<float>(at.x) - sums.y / sums.area;
    const auto distance =
        static_cast<uint32_t>(min(4 * (across * across + down * down), UINT16_MAX));
    atomic_min(k.ancestors + piece, distance << k.kLabelBits | get(k.past.row(at.x) + x));
  }
}
CELLULAR_KERNEL(FindAncestors);

}  // namespace cellular::LANE_LAYER
