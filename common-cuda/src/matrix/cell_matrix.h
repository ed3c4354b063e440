// The cellular matrix's geometry: lattices, cells, and the cells of an image.
#pragma once

#include "cellular/som.h"
#include "runtime/portable.h"

namespace cellular {

// A regular grid of sites in one of the three topologies. Each level of the cellular matrix is one:
// the pixels, the neurons of a SOM, and the cells.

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

// The cells of a cellular matrix, and the transfers of coordinates between them and the plane.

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

// Spiral cells, which need no buffers: their points are pixels, reached by a transfer of
// coordinates.

/// A pixel belongs to the cell that has its middle.
struct SpiralCells {
  CellMatrix matrix;
  int width;  ///< Of the image.
  int height;
  int bits;  ///< Points are in pixels with this many bits of fraction. Pixel 0 runs from 0 to 1.

  /// No more than about `most` cells.
  static SpiralCells make(Topology topology, int width, int height, int bits, int most) {
    return {CellMatrix::make(topology, {width << bits, height << bits}, most), width, height, bits};
  }

  /// The most bits of fraction that the points of an image can have.
  static int finest_bits(int width, int height) {
    int bits = 1;
    while (max(width, height) << (bits + 1) <= 1 << kCoordinateBits) ++bits;
    return bits;
  }

  CELLULAR_INLINE Point extent() const { return {width << bits, height << bits}; }
  CELLULAR_INLINE int middle_of(int pixel) const { return (2 * pixel + 1) << (bits - 1); }
  CELLULAR_INLINE Site pixel_of(Point at) const { return {at.x >> bits, at.y >> bits}; }

  /// The rows in which a cell may have pixels.
  CELLULAR_INLINE Interval rows_of(Site cell) const {
    const int y = matrix.centre_of(cell).y;
    return pixels_in({y - (1 << matrix.row_bits), y + (1 << matrix.row_bits)}, height);
  }
  CELLULAR_INLINE Interval columns_of(Site cell, int row) const {
    return pixels_in(matrix.cross_section(cell, middle_of(row)), width);
  }

 private:
  CELLULAR_INLINE Interval pixels_in(Interval points, int side) const {
    const int half = middle_of(0);
    return {max((points.first + half - 1) >> bits, 0), min((points.last - half) >> bits, side - 1)};
  }
};

}  // namespace cellular
