// The cost of a strip's pixels under a centre's model.
#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/centre.h"

namespace cellular::LANE_LAYER {

using LabelStrip = Strip<int16_t>;
using Shorts = LabelStrip::Of<int16_t>;
using Colours = Array<Shorts, kChannels>;

// A difference counts as this much at most, so that one odd channel does not decide alone.
inline constexpr int kColourClip = 5 * kSigma;
// This only keeps the sum of the terms from overflowing.
inline constexpr int kSpaceClip = 7 * kSigma;

LANE_FN Colours load_colours(const Plane<const uint8_t>& colour, LabelStrip at, int dy = 0) {
  Colours pixels;
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    pixels[c] = convert<int16_t>(at.load(colour.layer(c), 0, dy)) << kColourBits;
  }
  return pixels;
}

LANE_FN Shorts shared_columns(Scale scale, LabelStrip at) {
  return (Shorts::index() << scale.bits) + scale.middle_of(at.x);
}

LANE_FN Shorts squared_distance(Shorts difference, int16_t gain, int clip) {
  const Shorts distance = min(abs(mul_q15(difference, gain)), clip);
  return distance * distance;
}

LANE_FN Shorts colour_cost(const Centre& centre, const Colours& pixels) {
  Shorts cost = centre.bias;
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    cost += squared_distance(pixels[c] - centre.colour[c], centre.colour_gain[c], kColourClip);
  }
  return cost;
}

/// `columns` and `row` are in shared coordinates.
LANE_FN Shorts space_cost(const Centre& centre, Shorts columns, Shorts row) {
  return squared_distance(columns - centre.x, centre.space_gain, kSpaceClip) +
         squared_distance(row - centre.y, centre.space_gain, kSpaceClip);
}

}  // namespace cellular::LANE_LAYER
