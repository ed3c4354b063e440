#pragma once

#include "stereo/compare-inl.h"
#include "stereo/starts.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const EnlargeDisparities& k, Strip<int16_t> at) {
  const auto coarse = load_doubled<at.kWidth>(k.from.layer(at.layer).row(at.y / 2) + at.x / 2);
  at.store(k.to.layer(at.layer), clamp(coarse + coarse, k.lowest, k.highest));
}
CELLULAR_KERNEL(EnlargeDisparities);

LANE_FN void run(const ReuseLastDisparities& k, Strip<int32_t> at) {
  constexpr int kReach = ReuseLastDisparities::kReach;
  const auto change = [&](int dx, int dy) {
    return convert<int32_t>(apart(at.load(k.features.grey_of(at.layer), dx, dy),
                                  at.load(k.previous_grey.layer(at.layer), dx, dy)));
  };
  const auto fresh = convert<int32_t>(at.load_exact(k.labels.layer(at.layer)));
  const auto old = convert<int32_t>(at.load(k.previous.layer(at.layer)));
  const auto own_change = change(0, 0) + change(-kReach, 0) + change(kReach, 0) +
                          change(0, -kReach) + change(0, kReach);

  const int other = 1 - at.layer;
  const auto first =
      clamp(at.layer == 0 ? at.columns() - old : at.columns() + old, 0, k.labels.width - 1) -
      kReach;
  const auto match_change = differ4(gather4(k.features.grey_of(other).row(at.y), first),
                                    gather4(k.previous_grey.layer(other).row(at.y), first));

  const auto is_still = (own_change <= 5 * ReuseLastDisparities::kStillLevels) &
                        (match_change <= 4 * ReuseLastDisparities::kStillLevels);
  const Plane<uint8_t> penalties = k.change_penalty.layer(at.layer);
  const Strip<int32_t>::Of<int32_t> full = ReuseLastDisparities::kChangePenalty;
  const auto last = k.has_penalty ? convert<int32_t>(at.load_exact(penalties)) : full;
  const auto change_penalty =
      keep(is_still, select(abs(old - fresh) <= ReuseLastDisparities::kMostDifference, full,
                            max(last - ReuseLastDisparities::kPenaltyDecay, 0)));
  at.store(k.labels.layer(at.layer), convert<int16_t>(select(change_penalty > 0, old, fresh)));
  at.store(penalties, convert<uint8_t>(change_penalty));
}
CELLULAR_KERNEL(ReuseLastDisparities);

/// Of a block's middle label.
LANE_FN int disparity_of(const RepeatBlocks& blocks, int x, int y, int view) {
  const Plane<const int16_t> labels = blocks.labels.layer(view);
  const auto middle = [](int block, int side) {
    return min(block * RepeatBlocks::kSide + RepeatBlocks::kSide / 2, side - 1);
  };
  const int label = get(labels.row(middle(y, labels.height)) + middle(x, labels.width));
  return (label * (1 << RepeatBlocks::kLevel) - blocks.far) * blocks.towards_camera;
}

LANE_FN int repeat_of(const FindRepeats& k, const Team& block) {
  constexpr int kSpacing = RepeatBlocks::kPixels / SignPatch::kSide;
  const int own = disparity_of(k.blocks, block.x, block.y, block.layer);
  const bool is_behind = own < -RepeatBlocks::kLabelPrecision / 2;
  if (!is_behind && own <= k.highest) return RepeatBlocks::kUnsure;

  const int last = max(k.features.colour.width - RepeatBlocks::kPixels, 0);
  const int x = min(block.x * RepeatBlocks::kPixels, last);
  const SignPatch patch(k.features.grey_of(block.layer), x, block.y * RepeatBlocks::kPixels,
                        kSpacing);
  const int way = (block.layer == 0 ? -1 : 1) * k.blocks.towards_camera;
  const int start = x + (block.layer == 0 ? -k.blocks.far : k.blocks.far);
  // The least that `key(scores, disparities)` gives for up to kLanes disparities.
  const auto least = [&](int first, int end, const auto& key) {
    const int column = clamp(start + way * (way > 0 ? first : first + kLanes - 1), 0, last);
    const auto columns = Vec<int16_t>::index() + column;
    const auto disparities = (columns - start) * way;
    const auto counts =
        (columns <= last) & (disparities >= first) & (disparities < min(end, first + kLanes));
    return lowest(
        select(counts, key(patch.scores(k.features.grey_of(1 - block.layer), column), disparities),
               INT16_MAX));
  };
  const auto negated = [](Vec<int16_t> scores, Vec<int16_t> /*disparities*/) { return 0 - scores; };
  const int own_score =
      -least(own - RepeatBlocks::kLabelPrecision, own + RepeatBlocks::kLabelPrecision + 1, negated);
  const int enough =
      max(own_score * FindRepeats::kEqualScorePercent / 100, FindRepeats::kReliableScore);

  const int reach = k.highest >= 0 ? k.highest + 1 : FindRepeats::kLongestPeriod;
  const int end = is_behind ? reach : min(reach, own - 2 * RepeatBlocks::kLabelPrecision);
  for (int first = 0; first < end; first += kLanes) {
    const int found = least(first, end, [&](Vec<int16_t> scores, Vec<int16_t> disparities) {
      return select(scores >= enough, disparities, INT16_MAX);
    });
    if (found != INT16_MAX) return found;
  }
  return own_score > FindRepeats::kReliableScore * 100 / FindRepeats::kEqualScorePercent
             ? RepeatBlocks::kUnique
             : RepeatBlocks::kUnsure;
}

LANE_FN void run(const FindRepeats& k, Team block, NoScratch& /*none*/) {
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
      if (repeat == RepeatBlocks::kUnsure) continue;
      const auto count = [&](int kind, int disparity) {
        team_add(&scratch.counts[kind][clamp(disparity / FindNeededRange::kBinWidth, 0, kBins - 1)],
                 1);
      };
      count(repeat == RepeatBlocks::kUnique ? 1 : 0, disparity_of(k.blocks, x, i / k.views, view));
    }
  });
  team.items(1, [&](int /*only*/) {
    int bin = kBins - 1;
    const auto around = [&](int kind) {
      return get(&scratch.counts[kind][bin]) + get(&scratch.counts[kind][bin - 1]);
    };
    while (bin > 0 && around(1) < max(FindNeededRange::kLeastUnique,
                                      around(0) / FindNeededRange::kRepeatsPerUniqueBlock))
      --bin;
    put(k.blocks.needed, k.highest >= 0 ? k.highest : (bin + 1) * FindNeededRange::kBinWidth);
  });
}
CELLULAR_KERNEL(FindNeededRange);

LANE_FN void run(const TakeRepeats& k, Item block) {
  const RepeatBlocks& blocks = k.blocks;
  const int repeat = get(block.in(blocks.repeats));
  const int own = disparity_of(blocks, block.x, block.y, block.layer);
  if (repeat < 0 || (own >= 0 && own <= get(blocks.needed))) return;

  const Plane<int16_t> labels = blocks.labels.layer(block.layer);
  const int label =
      clamp((blocks.far + repeat * blocks.towards_camera + RepeatBlocks::kLabelPrecision / 2) >>
                RepeatBlocks::kLevel,
            k.searched.lowest, k.searched.highest);
  for (int y = block.y * RepeatBlocks::kSide;
       y < min((block.y + 1) * RepeatBlocks::kSide, labels.height); ++y) {
    for (int x = block.x * RepeatBlocks::kSide;
         x < min((block.x + 1) * RepeatBlocks::kSide, labels.width); ++x)
      put(labels.row(y) + x, label);
  }
}
CELLULAR_KERNEL(TakeRepeats);

}  // namespace cellular::LANE_LAYER
