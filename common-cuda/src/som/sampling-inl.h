// Places points by a density: evenly, by its quantiles, or at random.
#pragma once

#include "matrix/spiral_search-inl.h"
#include "runtime/random.h"
#include "som/training.h"

namespace cellular::LANE_LAYER {

// Turns shares of a density's mass, from 0 to 1, into positions with `bits` bits of fraction.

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

// How the on-line SOM gets its points: cell activation (Eq. 4.2), then the cell's own roulette
// wheel (Eq. 4.3). Draws are systematic. A cell that is due 2.3 points gets two or three, from
// evenly spaced places on its wheel; the chances are the published ones, with less noise.

LANE_FN void add_pull(Pull* pull, Point to, int64_t weight) {
  atomic_add(&pull->x, weight * to.x);
  atomic_add(&pull->y, weight * to.y);
  atomic_add(&pull->weight, weight);
}

/// From 0 to below 1, from the nth 16 of 64 random bits.
LANE_FN float fraction_of(uint64_t random, int n) {
  return static_cast<float>(static_cast<uint16_t>(random >> (16 * n))) / 0x10000;
}

/// Calls f(Datum) for `due` of a cell's data, on average. Their weights add up to `wheel`.
template <class Data, class F>
LANE_FN void spin_wheel(const Data& data, Site cell, int64_t wheel, float due, uint64_t random,
                        const F& f) {
  int left = static_cast<int>(due + fraction_of(random, 0));
  if (left == 0) return;
  constexpr int kBits = 16;  // Of the fraction in a distance along the wheel.
  const int64_t gap = (wheel << kBits) / left;
  auto ahead = static_cast<int64_t>(static_cast<float>(gap) * fraction_of(random, 1));
  for_data(data, cell, [&](const Datum& datum) {
    for (ahead -= int64_t{datum.weight} << kBits; ahead < 0 && left > 0; ahead += gap, --left)
      f(datum);
  });
}

/// A cell's share of `draws` points, each from anywhere in its pixel.
template <class F>
LANE_FN void extract_from(const PixelSource& source, Site cell, float draws, uint64_t random,
                          const F& f) {
  const SpiralCells& cells = source.data.cells;
  const int index = cells.matrix.lattice.index_of(cell);
  const float due = draws * static_cast<float>(get(source.activity + index)) /
                    static_cast<float>(get(source.activity + cells.matrix.lattice.count()));
  const int fraction = (1 << cells.bits) - 1;
  uint64_t jitter = random;
  spin_wheel(source.data, cell, get(source.wheels + index), due, random, [&](Datum datum) {
    jitter = scramble(jitter);
    datum.at = {(datum.at.x & ~fraction) | (static_cast<int>(jitter) & fraction),
                (datum.at.y & ~fraction) | (static_cast<int>(jitter >> 32) & fraction)};
    f(datum);
  });
}

template <class F>
LANE_FN void extract_from(const PointData& data, Site cell, float draws, uint64_t random,
                          const F& f) {
  const Lattice& lattice = data.cells.matrix.lattice;
  const int32_t* const start = data.cells.starts + lattice.index_of(cell);
  const int count = get(start + 1) - get(start);
  if (count == 0) return;
  const float due = draws * static_cast<float>(count) /
                    static_cast<float>(get(data.cells.starts + lattice.count()));
  spin_wheel(data, cell, count, due, random, f);
}

}  // namespace cellular::LANE_LAYER
