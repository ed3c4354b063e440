// Turns shares of a density's mass, from 0 to 1, into positions with `bits` bits of fraction.
#pragma once

#include "runtime/lanes/lanes.h"
#include "som/density.h"

namespace cellular::LANE_LAYER {

/// The position at which mass_before(0 to `pixels`), which rises, reaches `share` of its end.
template <class F>
LANE_FN int quantile(float share, int pixels, int bits, const F& mass_before) {
  const int64_t total = mass_before(pixels);
  const float wanted = share * static_cast<float>(total);
  const int64_t ticket = min(static_cast<int64_t>(wanted), total - 1);
  int pixel = 0;
  for (int span = pixels; span > 1; span -= span / 2) {
    pixel += mass_before(pixel + span / 2) <= ticket ? span / 2 : 0;
  }
  const int64_t before = mass_before(pixel);
  const float within =
      (static_cast<float>(ticket - before) + (wanted - static_cast<float>(ticket))) /
      static_cast<float>(mass_before(pixel + 1) - before);
  const int unit = 1 << bits;
  return pixel * unit + static_cast<int>(clamp(within * static_cast<float>(unit), 0, unit - 1));
}

/// The y that has `share` of the mass above it.
LANE_FN int y_at_share(const Density& density, float share, int bits) {
  return quantile(share, density.height(), bits,
                  [&](int y) { return get(density.mass.row(y) + density.width()); });
}

/// The x that has `share` to its left, of the mass in some rows.
LANE_FN int x_at_share(const Density& density, float share, Interval rows, int bits) {
  const int64_t* const above = density.mass.row(rows.first);
  const int64_t* const below = density.mass.row(rows.last + 1);
  return quantile(share, density.width(), bits,
                  [&](int x) { return get(below + x) - get(above + x); });
}

}  // namespace cellular::LANE_LAYER
