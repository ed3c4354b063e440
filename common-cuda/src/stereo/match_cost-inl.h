// The robust model's cost of a match.
#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/energies.h"

namespace cellular::LANE_LAYER {

/// What is known of a pixel. Of its match, only the first kMatch are needed.
struct Feature {
  enum : int { kColour = 0, kGradient = 3, kCensus = 4, kMatch = 7, kLikeness = 7, kOwn = 10 };
};

using FeatureRows = Array<const uint8_t*, Feature::kOwn>;

LANE_FN FeatureRows feature_rows(const StereoFeatures& features, int view, int y) {
  const Plane<uint8_t> texture = features.texture_of(view);
  FeatureRows rows;
  LANE_UNROLL for (int c = 0; c < 3; ++c) rows[Feature::kColour + c] =
      features.colour_of(view).layer(c).row(y);
  rows[Feature::kGradient] = texture.layer(StereoFeatures::kGradient).row(y);
  LANE_UNROLL for (int i = Feature::kCensus; i < Feature::kOwn; ++i) rows[i] =
      texture.layer(i - Feature::kCensus).row(y);
  return rows;
}

template <int N>
LANE_FN Vec<uint8_t, N> match_cost(const Array<Vec<uint8_t, N>, Feature::kOwn>& a,
                                   const Array<Vec<uint8_t, N>, Feature::kMatch>& b) {
  const auto gap = [&](int i) { return apart(a[i], b[i]); };
  const auto colours =
      add_sat(add_sat(gap(Feature::kColour), gap(Feature::kColour + 1)), gap(Feature::kColour + 2));

  // A full adder makes two counts do for the three bytes.
  const auto differing = [&](int byte) {
    return (a[Feature::kCensus + byte] ^ b[Feature::kCensus + byte]) & a[Feature::kLikeness + byte];
  };
  const auto p = differing(0);
  const auto q = differing(1);
  const auto r = differing(2);
  const auto twos = count_ones((p & q) | ((p ^ q) & r));

  static_assert(MatchCost::kCensus == 2 && MatchCost::kGradient == 4);
  const auto quarter = twos + min(gap(Feature::kGradient), MatchCost::kGradientCap);
  const auto half = count_ones(p ^ q ^ r) + quarter + quarter;
  return half + half + min(sub_sat(colours, MatchCost::kColourSlack) >> 2, MatchCost::kColourCap);
}

}  // namespace cellular::LANE_LAYER
