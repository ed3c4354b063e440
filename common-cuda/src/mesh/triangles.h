// The triangles of a hexagonal lattice. Each four sites of two rows and two columns make two.
#pragma once

#include "matrix/cell_matrix.h"

namespace cellular {

struct Triangles {
  Lattice lattice;

  CELLULAR_INLINE int columns() const { return 2 * (lattice.columns - 1); }
  CELLULAR_INLINE int rows() const { return lattice.rows - 1; }
  CELLULAR_INLINE int count() const { return columns() * rows(); }

  /// The corners' indices, clockwise as an image is displayed.
  CELLULAR_INLINE Array<int, 3> corners(int column, int row) const {
    const int top = lattice.index_of({column / 2, row});
    const int bottom = top + lattice.columns;
    const bool is_left = column % 2 == 0;
    if (row % 2 == 0)
      return {{is_left ? top : bottom + 1, is_left ? top + 1 : bottom, is_left ? bottom : top + 1}};
    return {{top, is_left ? bottom + 1 : top + 1, is_left ? bottom : bottom + 1}};
  }

  /// Calls f(triangle, next, last) for those at a vertex, with their other corners in order.
  template <class F>
  CELLULAR_INLINE void for_those_at(Site vertex, const F& f) const {
    const int own = lattice.index_of(vertex);
    for (int row = max(vertex.row - 1, 0); row <= min(vertex.row, rows() - 1); ++row) {
      const int end = min(2 * vertex.column + 2, columns());
      for (int column = max(2 * vertex.column - 2, 0); column < end; ++column) {
        const Array<int, 3> all = corners(column, row);
        const int triangle = row * columns() + column;
        if (all[0] == own) f(triangle, all[1], all[2]);
        if (all[1] == own) f(triangle, all[2], all[0]);
        if (all[2] == own) f(triangle, all[0], all[1]);
      }
    }
  }

  /// No two corners of a triangle have the same of these colours. So the vertices of one can all
  /// move at once, and the six triangles about each of them tile the mesh as a honeycomb.
  static constexpr int kColours = 3;
  CELLULAR_INLINE int colour_of(Site vertex) const {
    return lattice.half_steps_to(vertex) % kColours;
  }
};

/// Positive if the corners run clockwise.
CELLULAR_INLINE int64_t twice_the_area(Point a, Point b, Point c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

}  // namespace cellular
