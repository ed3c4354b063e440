// Tallies a cluster's pixels, and prices pixels under a centre's model.
#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/centre.h"

namespace cellular::LANE_LAYER {

/// The pixels of a row that one item takes.
struct Span {
  static constexpr int kWidth = kSpanWidth;

  int index;  ///< In raster order.
  int x;
  int y;
  int count;
};

/// A phase of f(Span) over a plane.
template <class T, class F>
LANE_FN void for_spans(const Team& team, const Plane<T>& plane, const F& f) {
  const int across = ceil_div(plane.width, Span::kWidth);
  team.items(across * plane.height, [&](int i) {
    const int x = i % across * Span::kWidth;
    f(Span{i, x, i / across, min(Span::kWidth, plane.width - x)});
  });
}

LANE_FN void add_pixel(PixelTally* tally, const Samples& samples, int x, int y) {
  const auto pair = [](uint64_t low, uint64_t high) { return low | high << 32; };
  team_add(&tally->area_and_mass, pair(1, get(samples.weights.row(y) + x)));
  team_add(&tally->x, static_cast<uint64_t>(x));
  team_add(&tally->y, static_cast<uint64_t>(y));
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    const uint32_t value = get(samples.colour.layer(c).row(y) + x);
    team_add(&tally->colour_and_squares[c], pair(value, value * value));
  }
}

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
