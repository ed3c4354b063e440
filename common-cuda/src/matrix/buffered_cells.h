// The buffered cells of a cellular matrix: square cells that list the points they cover, so that a
// search looks only at those nearby.
#pragma once

#include "runtime/kernel.h"
#include "runtime/lanes/scan_scratch.h"

namespace cellular {

class Workspace;

/// A position in the plane, in any fixed-point unit. Coordinates run from 0 to below 2^20.
struct alignas(8) Point {
  int32_t x;
  int32_t y;
};

/// A point in a cell's buffer.
struct Resident {
  Point at;
  int32_t index;  ///< Its place among all the points, below 2^kIndexBits.
};
inline constexpr int kIndexBits = 22;

/// The buffers lie end to end, row by row. So a cell has room for any number of points, and
/// neighbouring cells of a row are one range of residents. The order within a cell is arbitrary.
struct BufferedCells {
  int side_bits;  ///< A cell's side is 2 to this power.
  int columns;
  int rows;
  int32_t* starts;  ///< Each cell's first resident, and then the number of all.
  Resident* residents;

  /// Cells with a few points each, if `count` points spread evenly from (0, 0) to `extent`.
  static BufferedCells make(Workspace& workspace, Point extent, int count);

  /// The outermost cells also cover everything beyond them.
  CELLULAR_INLINE int column_of(int x) const { return clamp(x >> side_bits, 0, columns - 1); }
  CELLULAR_INLINE int row_of(int y) const { return clamp(y >> side_bits, 0, rows - 1); }
};

/// Sorts points into their cells. The grid is one team, which counts, scans and fills in one
/// launch.
struct RefreshCells {
  using Shape = Teams<ScanScratch, 16>;
  const Point* points;
  int count;
  BufferedCells cells;
};

}  // namespace cellular
