// The cells of a cellular matrix, and the transfers of coordinates between them and the plane.
#pragma once

#include "matrix/lattice.h"

namespace cellular {

inline constexpr int kCoordinateBits = 20;

/// A position in the plane, in any fixed-point unit, from 0 to below 2^kCoordinateBits.
struct alignas(8) Point {
  int32_t x;
  int32_t y;
};

/// Throws InvalidArgument.
/// Cell (0, 0) is centred on the origin. A point belongs to the cell with the nearest centre, and
/// the outermost cells also take all that lies beyond them. Sizes are powers of two, so that no
/// transfer divides; that leaves hexagons 15% taller than regular ones.
struct CellMatrix {
  Lattice lattice;
  int width_bits;  ///< Centres are 2 to this power apart along a row.
  int row_bits;    ///< The same for the rows.

  /// The smallest cells of which no more than about `most` cover the points below `extent`.
  static CellMatrix make(Topology topology, Point extent, int most);

  CELLULAR_INLINE int width() const { return 1 << width_bits; }

  CELLULAR_INLINE Point centre_of(Site cell) const {
    return {lattice.half_steps_to(cell) << (width_bits - 1), cell.row << row_bits};
  }

  CELLULAR_INLINE Site cell_of(Point at) const {
    // The point lies between two rows of centres, and the boundary between them zigzags.
    const int above = at.y >> row_bits;
    const int across = ((at.x + origin_of(above)) & (width() - 1)) - width() / 2;
    const int down = at.y - (above << row_bits);
    const int row = above + (8 * down >= eight_times_height(abs(across)) ? 1 : 0);
    const int inside = clamp(row, 0, lattice.rows - 1);
    return {column_of(at.x, inside), inside};
  }

  /// The rows of cells that have points from `top` to `bottom`.
  CELLULAR_INLINE Interval rows_touching(int top, int bottom) const {
    const int tip = eight_times_height(0) / 8;
    const auto inside = [&](int row) { return clamp(row, 0, lattice.rows - 1); };
    return {inside(((top - tip) >> row_bits) + 1), inside((bottom + tip) >> row_bits)};
  }
  /// The cells of `row` that have points from `left` to `right`.
  CELLULAR_INLINE Interval columns_touching(int left, int right, int row) const {
    return {column_of(left, row), column_of(right, row)};
  }

  /// The x of the points of a cell that have this y, less what it takes as an outermost one.
  CELLULAR_INLINE Interval cross_section(Site cell, int y) const {
    const Point centre = centre_of(cell);
    const int room = eight_times_height(0) - 8 * abs(y - centre.y) - (y >= centre.y ? 1 : 0);
    if (room < 0) return {};
    const int half = slope() == 0 ? width() : room >> (slope() + 1);
    return {centre.x - min(half, width() / 2), centre.x + min(half, width() / 2 - 1)};
  }

 private:
  /// Of a cell's upper and lower edges, in halves.
  CELLULAR_INLINE int slope() const { return lattice.is_staggered ? 1 + width_bits - row_bits : 0; }
  /// From a cell's centre line to those edges, `across` from its middle.
  CELLULAR_INLINE int eight_times_height(int across) const {
    return (4 << row_bits) + slope() * (width() - 4 * across);
  }
  /// From the left edge of a row's first cell to x = 0.
  CELLULAR_INLINE int origin_of(int row) const {
    return (1 - lattice.shift_of(row)) << (width_bits - 1);
  }
  CELLULAR_INLINE int column_of(int x, int row) const {
    return clamp((x + origin_of(row)) >> width_bits, 0, lattice.columns - 1);
  }
};

}  // namespace cellular
