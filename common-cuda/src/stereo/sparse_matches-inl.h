#pragma once

#include "stereo/match_cost-inl.h"
#include "stereo/sparse_matches.h"

namespace cellular::LANE_LAYER {

LANE_FN int sparse_match_of(const FindSparseMatches& k, const Team& tile) {
  constexpr int kSame = FindSparseMatches::kSameSurface;
  const SparseMatches& tiles = k.tiles;
  const int width = tiles.labels.width;
  const int x = min(tile.x * tiles.tile_width + tiles.tile_width / 2, width - 1);
  const auto row = [&](int sample) {
    return min(tile.y * tiles.tile_height() + (2 * sample + 1) * tiles.sample_spacing / 2,
               tiles.labels.height - 1);
  };
  // Of the matches from `first` on. Those beyond `last` cost 255.
  const auto costs = [&](int first, int last) {
    Vec<uint8_t> total = 0;
    for (int sample = 0; sample < SparseMatches::kSamples; ++sample) {
      const FeatureRows left = feature_rows(k.features, 0, row(sample));
      const FeatureRows right = feature_rows(k.features, 1, row(sample));
      Array<Vec<uint8_t>, Feature::kOwn> own;
      Array<Vec<uint8_t>, Feature::kMatch> other;
      LANE_UNROLL for (int i = 0; i < Feature::kOwn; ++i) own[i] = get(left[i] + x);
      LANE_UNROLL for (int i = 0; i < Feature::kMatch; ++i) other[i] = load(right[i] + first);
      total = add_sat(total, match_cost(own, other));
    }
    return convert<int16_t>(select(lanes_between<uint8_t>(0, last + 1 - first), total, 255));
  };

  const int middle = row(SparseMatches::kSamples / 2);
  const int match = x - get(tiles.labels.row(middle) + x);
  if (match < 0 || match >= width) return SparseMatches::kNone;
  const bool is_disputed =
      k.views > 1 && abs(match + get(tiles.labels.layer(1).row(middle) + match) - x) > 2 * kSame;
  const int present = lowest(costs(max(match - kSame, 0), min(match + kSame, width - 1)));
  if (present < FindSparseMatches::kPoorCost && !is_disputed) return SparseMatches::kNone;

  // Each lane keeps its two least costs, and where the least is.
  Vec<int16_t> best = 255;
  Vec<int16_t> second = 255;
  Vec<int16_t> where = 0;
  const int last = min(x - k.range.lowest, width - 1);
  for (int first = max(x - k.range.highest, 0); first <= last; first += kLanes) {
    const Vec<int16_t> cost = costs(first, last);
    second = min(second, max(best, cost));
    where = select(cost < best, Vec<int16_t>::index() + first, where);
    best = min(best, cost);
  }
  const int least = lowest(best);
  const int winner = lowest(select(best == least, where, INT16_MAX));
  const int rival = lowest(select(abs(where - winner) <= kSame, second, best));
  const bool saves = present - least >= FindSparseMatches::kLeastSaving &&
                     100 * (present - least) > FindSparseMatches::kLeastSavingPercent * present;
  const bool is_clear = (saves || (is_disputed && abs(winner - match) <= kSame)) &&
                        rival - least >= FindSparseMatches::kLeastLead;
  return is_clear ? x - winner : SparseMatches::kNone;
}

LANE_FN void run(const FindSparseMatches& k, Team tile, NoScratch& /*none*/) {
  tile.warps(
      1, [&](int /*only*/) { put(k.tiles.found.row(tile.y) + tile.x, sparse_match_of(k, tile)); });
}
CELLULAR_KERNEL(FindSparseMatches);

LANE_FN void run(const PlantSparseMatches& k, Item item) {
  const SparseMatches& tiles = k.tiles;
  const Plane<const int16_t> found = tiles.found;
  const Plane<int16_t> labels = tiles.labels.layer(item.layer);
  const int top = item.x * tiles.tile_height();
  for (int tile = 0; tile < found.width; ++tile) {
    const int disparity = get(found.row(item.x) + tile);
    if (disparity == SparseMatches::kNone) continue;
    int alike = 0;
    for (int y = max(item.x - 1, 0); y < min(item.x + 2, found.height); ++y) {
      for (int x = max(tile - 1, 0); x < min(tile + 2, found.width); ++x)
        alike += abs(get(found.row(y) + x) - disparity) <= 1 ? 1 : 0;
    }
    if (alike < 2) continue;
    const int left = tile * tiles.tile_width - item.layer * disparity;
    for (int y = top; y < min(top + tiles.tile_height(), labels.height); ++y) {
      for (int x = max(left, 0); x < min(left + tiles.tile_width, labels.width); ++x)
        put(labels.row(y) + x, disparity);
    }
  }
}
CELLULAR_KERNEL(PlantSparseMatches);

}  // namespace cellular::LANE_LAYER
