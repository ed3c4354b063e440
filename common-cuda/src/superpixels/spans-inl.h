// How a team walks over a plane and tallies its pixels.
#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/tallies.h"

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

}  // namespace cellular::LANE_LAYER
