// The cost of a strip's pixels under a centre's model.
#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/centre.h"

namespace cellular::LANE_LAYER {

using LabelStrip = Strip<int16_t>;
using Shorts = LabelStrip::Of<int16_t>;
using Colours = Array<Shorts, kChannels>;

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

// These read a centre field by field, so that each is broadcast straight from memory.

LANE_FN Shorts colour_cost(const Centre* centre, const Colours& pixels) {
  Shorts cost = get(&centre->bias);
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    cost += squared_distance(pixels[c] - get(&centre->colour[c]), get(&centre->colour_gain[c]),
                             kColourClip);
  }
  return cost;
}

/// `columns` and `row` are in shared coordinates.
LANE_FN Shorts space_cost(const Centre* centre, Shorts columns, Shorts row) {
  const int16_t gain = get(&centre->space_gain);
  return squared_distance(columns - get(&centre->x), gain, kSpaceClip) +
         squared_distance(row - get(&centre->y), gain, kSpaceClip);
}

}  // namespace cellular::LANE_LAYER
