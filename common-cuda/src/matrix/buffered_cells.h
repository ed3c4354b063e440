// Buffered cells, which list the points that they cover, so that a search looks only at those
// nearby. They hold what moves or has no order: neurons and cities.
#pragma once

#include "matrix/cell_matrix.h"
#include "runtime/kernel.h"
#include "runtime/lanes/scan_scratch.h"

namespace cellular {

class Workspace;

/// A point in a cell's buffer.
struct Resident {
  Point at;
  int32_t index;  ///< Its place among all the points, below 2^kIndexBits.
};
inline constexpr int kIndexBits = 22;

/// The buffers lie end to end, row by row. So a cell has room for any number of points, and
/// neighbouring cells of a row are one range of residents. The order within a cell is arbitrary.
struct BufferedCells {
  CellMatrix matrix;
  int range;        ///< Of a search, in rings of cells.
  int32_t* starts;  ///< Each cell's first resident, and then the number of all.
  Resident* residents;

  /// Cells with one to four points each, if `count` points spread evenly from (0, 0) to `extent`.
  static BufferedCells make(Workspace& workspace, const MatrixOptions& options, Point extent,
                            int count);

  static constexpr int kAnyRange = 1 << 28;
  /// The same cells, for searches that go `rings` far.
  CELLULAR_INLINE BufferedCells with_range(int rings) const {
    return {matrix, rings, starts, residents};
  }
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
