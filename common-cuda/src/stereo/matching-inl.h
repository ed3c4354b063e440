#pragma once

#include "dls/cell_search-inl.h"
#include "stereo/matching.h"

namespace cellular::LANE_LAYER {

/// A row of pixels of one view.
struct Descriptors {
  Array<Costs, 3> colour;
  Array<Costs, StereoFeatures::kLayers> texture;
};

LANE_FN Costs match_cost(const Descriptors& a, const Descriptors& b) {
  const auto colour = [&](int c) { return apart(a.colour[c], b.colour[c]); };
  const Costs colours = add_sat(add_sat(colour(0), colour(1)), colour(2));
  const Costs gradients =
      apart(a.texture[StereoFeatures::kGradient], b.texture[StereoFeatures::kGradient]);

  // A full adder makes two counts do for the three bytes.
  const Costs p = a.texture[0] ^ b.texture[0];
  const Costs q = a.texture[1] ^ b.texture[1];
  const Costs r = a.texture[2] ^ b.texture[2];
  const Costs twos = count_ones((p & q) | ((p ^ q) & r));
  const Costs census = count_ones(p ^ q ^ r) + twos + twos;

  static_assert(MatchCost::kCensus == 2);
  return census + census + min(colours >> 2, MatchCost::kColourCap) +
         min(gradients, MatchCost::kGradientCap);
}

LANE_FN void run(const ImproveDisparities& k, Team team, CellScratch& scratch) {
  const int width = k.colour.width;
  const int own = team.layer * StereoFeatures::kLayers;
  const int other = StereoFeatures::kLayers - own;
  const int direction = team.layer == 0 ? -1 : 1;

  // Calls f with the address of each feature of pixel (x, y).
  const auto each_feature = [&](int view, int x, int y, const auto& f) {
    LANE_UNROLL for (int c = 0; c < 3; ++c) f(c, k.colour.layer(view + c).row(y) + x, true);
    LANE_UNROLL for (int c = 0; c < 4; ++c) f(c, k.texture.layer(view + c).row(y) + x, false);
  };
  const auto describe = [&](int view, int x, int y) {
    Descriptors d;
    each_feature(view, x, y, [&](int c, const uint8_t* p, bool is_colour) {
      (is_colour ? d.colour[c] : d.texture[c]) = load(p);
    });
    return d;
  };
  const auto fetch = [](int /*c*/, const uint8_t* p, bool /*is_colour*/) { prefetch(p); };

  Cell(k.search, team, scratch)
      .improve([&](int x, int y, const Candidates& candidates, int count, uint8_t* costs) {
        // A cell's rows are too many streams for the processor to follow to the next cell.
        each_feature(own, x + 2 * kLanes, y, fetch);
        each_feature(other, x + direction * get(&candidates.label[0]) + 2 * kLanes, y, fetch);

        const Descriptors pixels = describe(own, x, y);
        for (int i = 0; i < count; ++i) {
          const int match = x + direction * get(&candidates.label[i]);
          Costs cost = match_cost(pixels, describe(other, clamp(match, -kLanes, width), y));
          if (match < 0 || match + kLanes > width) {
            cost = select(lanes_between<uint8_t>(-match, width - match), cost, MatchCost::kOutside);
          }
          store(costs + i * kLanes, cost);
        }
      });
}
CELLULAR_KERNEL(ImproveDisparities);

LANE_FN void run(const EnlargeDisparities& k, Strip<int16_t> at) {
  const auto coarse = load_doubled<at.kWidth>(k.from.layer(at.layer).row(at.y / 2) + at.x / 2);
  at.store(k.to.layer(at.layer), clamp(coarse + coarse, k.lowest, k.highest));
}
CELLULAR_KERNEL(EnlargeDisparities);

}  // namespace cellular::LANE_LAYER
