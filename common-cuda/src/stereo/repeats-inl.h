#pragma once

#include "stereo/patch-inl.h"
#include "stereo/repeats.h"

namespace cellular::LANE_LAYER {

/// Of a block's middle label.
LANE_FN int disparity_of(const Blocks& blocks, int x, int y, int view) {
  const Plane<const int16_t> labels = blocks.labels.layer(view);
  const auto middle = [](int block, int side) {
    return min(block * Blocks::kSide + Blocks::kSide / 2, side - 1);
  };
  const int label = get(labels.row(middle(y, labels.height)) + middle(x, labels.width));
  return (label * (1 << Blocks::kLevel) - blocks.far) * blocks.towards_camera;
}

LANE_FN int repeat_of(const FindRepeats& k, const Team& block) {
  constexpr int kSpacing = Blocks::kPixels / SignPatch::kSide;
  const int own = disparity_of(k.blocks, block.x, block.y, block.layer);
  const bool is_behind = own < -Blocks::kVagueness / 2;
  if (!is_behind && own <= k.highest) return Blocks::kUnsure;

  const auto grey = [&](int view) {
    return k.features.colour_of(view).layer(StereoFeatures::kGrey);
  };
  const int last = max(k.features.colour.width - Blocks::kPixels, 0);
  const int x = min(block.x * Blocks::kPixels, last);
  const SignPatch patch(grey(block.layer), x, block.y * Blocks::kPixels, kSpacing);
  const int way = (block.layer == 0 ? -1 : 1) * k.blocks.towards_camera;
  const int start = x + (block.layer == 0 ? -k.blocks.far : k.blocks.far);
  // The least that `key(leads, disparities)` gives for up to kLanes disparities.
  const auto least = [&](int first, int end, const auto& key) {
    const int column = clamp(start + way * (way > 0 ? first : first + kLanes - 1), 0, last);
    const auto columns = Vec<int16_t>::index() + column;
    const auto disparities = (columns - start) * way;
    const auto counts =
        (columns <= last) & (disparities >= first) & (disparities < min(end, first + kLanes));
    return lowest(
        select(counts, key(patch.leads(grey(1 - block.layer), column), disparities), INT16_MAX));
  };
  const auto negated = [](Vec<int16_t> leads, Vec<int16_t> /*disparities*/) { return 0 - leads; };
  const int own_lead = -least(own - Blocks::kVagueness, own + Blocks::kVagueness + 1, negated);
  const int enough = max(own_lead * FindRepeats::kAsGood / 100, FindRepeats::kSureLead);

  const int reach = k.highest >= 0 ? k.highest + 1 : FindRepeats::kLongestPeriod;
  const int end = is_behind ? reach : min(reach, own - 2 * Blocks::kVagueness);
  for (int first = 0; first < end; first += kLanes) {
    const int found = least(first, end, [&](Vec<int16_t> leads, Vec<int16_t> disparities) {
      return select(leads >= enough, disparities, INT16_MAX);
    });
    if (found != INT16_MAX) return found;
  }
  return own_lead > FindRepeats::kSureLead * 100 / FindRepeats::kAsGood ? Blocks::kUnique
                                                                        : Blocks::kUnsure;
}

LANE_FN void run(const FindRepeats& k, Team block, FindRepeats::NoScratch& /*none*/) {
  block.warps(1, [&](int /*only*/) {
    put(k.blocks.repeats.layer(block.layer).row(block.y) + block.x, repeat_of(k, block));
  });
}
CELLULAR_KERNEL(FindRepeats);

LANE_FN void run(const FindNeededRange& k, Team team, FindNeededRange::Scratch& scratch) {
  constexpr int kBins = FindNeededRange::kBins;
  const Plane<const int16_t> repeats = k.blocks.repeats;
  team.items(2 * kBins, [&](int i) { put(&scratch.counts[i % 2][i / 2], 0); });
  team.items(k.highest < 0 ? k.views * repeats.height : 0, [&](int i) {
    const int view = i % k.views;
    for (int x = 0; x < repeats.width; ++x) {
      const int repeat = get(repeats.layer(view).row(i / k.views) + x);
      if (repeat == Blocks::kUnsure) continue;
      const auto count = [&](int kind, int disparity) {
        team_add(&scratch.counts[kind][clamp(disparity / FindNeededRange::kBinWidth, 0, kBins - 1)],
                 1);
      };
      count(repeat == Blocks::kUnique ? 1 : 0, disparity_of(k.blocks, x, i / k.views, view));
    }
  });
  team.items(1, [&](int /*only*/) {
    int bin = kBins - 1;
    const auto around = [&](int kind) {
      return get(&scratch.counts[kind][bin]) + get(&scratch.counts[kind][bin - 1]);
    };
    while (bin > 0 && around(1) < max(FindNeededRange::kLeastUnique,
                                      around(0) / FindNeededRange::kRepeatsForAUnique))
      --bin;
    put(k.blocks.needed, k.highest >= 0 ? k.highest : (bin + 1) * FindNeededRange::kBinWidth);
  });
}
CELLULAR_KERNEL(FindNeededRange);

LANE_FN void run(const TakeRepeats& k, Item block) {
  const Blocks& blocks = k.blocks;
  const int repeat = get(blocks.repeats.layer(block.layer).row(block.y) + block.x);
  const int own = disparity_of(blocks, block.x, block.y, block.layer);
  if (repeat < 0 || (own >= 0 && own <= get(blocks.needed))) return;

  const Plane<int16_t> labels = blocks.labels.layer(block.layer);
  const int label = clamp(
      (blocks.far + repeat * blocks.towards_camera + Blocks::kVagueness / 2) >> Blocks::kLevel,
      k.searched.lowest, k.searched.highest);
  for (int y = block.y * Blocks::kSide; y < min((block.y + 1) * Blocks::kSide, labels.height);
       ++y) {
    for (int x = block.x * Blocks::kSide; x < min((block.x + 1) * Blocks::kSide, labels.width); ++x)
      put(labels.row(y) + x, label);
  }
}
CELLULAR_KERNEL(TakeRepeats);

}  // namespace cellular::LANE_LAYER
