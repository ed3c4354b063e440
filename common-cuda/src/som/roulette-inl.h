// Roulette-wheel extraction: turns shares of a density's mass, from 0 to 1, into positions.
#pragma once

#include "runtime/lanes/lanes.h"
#include "som/density.h"

namespace cellular::LANE_LAYER {

/// The position at which mass_before(0 to `pixels`), which rises, reaches `share` of its end.
template <class F>
LANE_FN int spin_wheel(float share, int pixels, const F& mass_before) {
  const int64_t total = mass_before(pixels);
  const int64_t ticket = min(static_cast<int64_t>(share * static_cast<float>(total)), total - 1);
  int pixel = 0;
  for (int span = pixels; span > 1; span -= span / 2) {
    pixel += mass_before(pixel + span / 2) <= ticket ? span / 2 : 0;
  }
  const int64_t before = mass_before(pixel);
  const float within =
      static_cast<float>(ticket - before) / static_cast<float>(mass_before(pixel + 1) - before);
  constexpr int kUnit = 1 << kPointBits;
  return pixel * kUnit + min(static_cast<int>(within * kUnit), kUnit - 1);
}

/// The y that has `share` of the mass above it.
LANE_FN int y_at_share(const Density& density, float share) {
  return spin_wheel(share, density.height(),
                    [&](int y) { return get(density.mass.row(y) + density.width()); });
}

/// The x that has `share` to its left, of the mass in the rows that `top` to `bottom` touch.
LANE_FN int x_at_share(const Density& density, float share, int top, int bottom) {
  const int64_t* const above = density.mass.row(top >> kPointBits);
  const int64_t* const below = density.mass.row((bottom >> kPointBits) + 1);
  return spin_wheel(share, density.width(), [&](int x) { return get(below + x) - get(above + x); });
}

}  // namespace cellular::LANE_LAYER
