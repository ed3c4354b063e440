#pragma once

#include "stereo/colours-inl.h"
#include "stereo/exposure.h"

namespace cellular::LANE_LAYER {

LANE_FN void count_tones(const FitToneCurves& k, const Team& team,
                         FitToneCurves::Scratch& scratch) {
  constexpr int kViews = StereoFeatures::kViews;
  team.items(257, [&](int level) {
    for (auto& counts : scratch.below) put(&counts[level], 0);
  });
  team.items(kViews * ceil_div(k.features.colour.height, k.step), [&](int i) {
    const uint8_t* const row =
        k.features.colour_of(i % kViews).layer(team.x).row(i / kViews * k.step);
    for (int x = 0; x < k.features.colour.width; x += k.step) {
      team_add(&scratch.below[i % kViews][get(row + x) + 1], 1);
    }
  });
  team.items(kViews, [&](int view) {
    int32_t* const below = scratch.below[view];
    for (int level = 1; level <= 256; ++level)
      put(below + level, get(below + level) + get(below + level - 1));
  });
}

// The level of the same rank in the other view; of several, the nearest.
LANE_FN int matching_level(const int32_t* own, const int32_t* other, int level) {
  const int twice_rank = get(own + level) + get(own + level + 1);
  int match = level;
  while (match < 255 && 2 * get(other + match + 1) < twice_rank) ++match;
  while (match > 0 && 2 * get(other + match) > twice_rank) --match;
  return match;
}

LANE_FN void run(const FitToneCurves& k, Team team, FitToneCurves::Scratch& scratch) {
  count_tones(k, team, scratch);
  // The area between two cumulative histograms is the total change that makes one the other.
  int left_is_darker_by = 0;
  int change = 0;
  for (int level = 1; level < 256; ++level) {
    const int gap = get(&scratch.below[0][level]) - get(&scratch.below[1][level]);
    left_is_darker_by += gap;
    change += abs(gap);
  }
  const int darker = left_is_darker_by > 0 ? 0 : 1;
  const bool is_needed = change > FitToneCurves::kLeastChange * get(&scratch.below[0][256]);
  team.items(FitToneCurves::kKnots, [&](int i) {
    put(&scratch.knots[i],
        matching_level(scratch.below[darker], scratch.below[1 - darker], min(16 * i, 255)));
  });
  team.items(StereoFeatures::kViews, [&](int view) {
    const bool changes = is_needed && view == darker;
    const auto knot = [&](int i) { return changes ? get(&scratch.knots[i]) : 16 * i; };
    ToneCurve& curve = k.curves[3 * view + team.x];
    for (int word = 0; word < ByteTable::kSize / 4; ++word) {
      uint32_t levels = 0;
      uint32_t rises = 0;
      for (int i = 4 * word + 3; i >= 4 * word; --i) {
        levels = levels << 8 | knot(i);
        rises = rises << 8 | max(knot(i + 1) - knot(i), 0);
      }
      put(&curve.level.words[word], levels);
      put(&curve.rise.words[word], rises);
    }
    put(&curve.is_needed, changes ? 1 : 0);
  });
}
CELLULAR_KERNEL(FitToneCurves);

LANE_FN void run(const ApplyToneCurves& k, Strip<uint8_t> at) {
  const ToneCurve* const curves = k.curves + 3 * at.layer;
  if ((get(&curves[0].is_needed) | get(&curves[1].is_needed) | get(&curves[2].is_needed)) == 0)
    return;
  const Plane<uint8_t> colour = k.features.colour_of(at.layer);
  const auto mapped = [&](int c) {
    const StripBytes value = at.load_exact(colour.layer(c));
    const auto part =
        convert<int16_t>(lookup(curves[c].rise, value >> 4)) * convert<int16_t>(value & 15);
    return add_sat(lookup(curves[c].level, value >> 4), convert<uint8_t>((part + 8) >> 4));
  };
  store_colours(colour, at, {mapped(0), mapped(1), mapped(2)});
}
CELLULAR_KERNEL(ApplyToneCurves);

}  // namespace cellular::LANE_LAYER
