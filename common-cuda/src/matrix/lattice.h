// A regular grid of sites in one of the three topologies. Each level of the cellular matrix is one:
// the pixels, the neurons of a SOM, and the cells.
#pragma once

#include "cellular/som.h"
#include "runtime/portable.h"

namespace cellular {

struct Site {
  int column;
  int row;
};

/// Columns, rows or coordinates from `first` to `last`, inclusive.
struct Interval {
  int first = 0;
  int last = -1;

  CELLULAR_INLINE bool is_empty() const { return first > last; }
  CELLULAR_INLINE Interval operator&(Interval other) const {
    return {max(first, other.first), min(last, other.last)};
  }
};

/// Offsets along a row are counted in half steps, which makes them whole between staggered rows.
struct Lattice {
  Topology topology;
  bool is_staggered;  ///< Whether odd rows lie half a step to the right of even ones.
  int columns;
  int rows;

  /// The centres of squares, diamonds or hexagons that tile the plane.
  static Lattice of_tiles(Topology topology, int columns, int rows) {
    return {topology, topology != Topology::quad, columns, rows};
  }
  /// Pixels, among which the sites within some steps form a square, a diamond or a hexagon.
  CELLULAR_INLINE static Lattice of_pixels(Topology topology, int width, int height) {
    return {topology, topology == Topology::hexagonal, width, height};
  }

  CELLULAR_INLINE int count() const { return columns * rows; }
  CELLULAR_INLINE int index_of(Site site) const { return site.row * columns + site.column; }
  CELLULAR_INLINE int shift_of(int row) const { return is_staggered ? row & 1 : 0; }
  CELLULAR_INLINE int half_steps_to(Site site) const {
    return 2 * site.column + shift_of(site.row);
  }

  /// The fewest steps that go `across` half steps and `down` rows, neither of them negative.
  CELLULAR_INLINE int steps_for(int across, int down) const {
    if (topology == Topology::quad) return max(across / 2, down);
    if (topology == Topology::rhombus && is_staggered) return max(across, down);
    return topology == Topology::rhombus ? across / 2 + down : max((across + down) / 2, down);
  }
  CELLULAR_INLINE int steps_between(Site a, Site b) const {
    return steps_for(abs(half_steps_to(a) - half_steps_to(b)), abs(a.row - b.row));
  }

  /// The sites of `row` that are at most `steps` from `centre`.
  CELLULAR_INLINE Interval within(int steps, Site centre, int row) const {
    const int down = abs(row - centre.row);
    if (down > steps) return {};
    int across = topology == Topology::quad ? 2 * steps : 2 * steps - down;
    if (topology == Topology::rhombus) across = is_staggered ? steps : 2 * (steps - down);
    const int middle = half_steps_to(centre) - shift_of(row);
    return {max((middle - across + 1) >> 1, 0), min((middle + across) >> 1, columns - 1)};
  }
};

}  // namespace cellular
