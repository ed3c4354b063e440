// Points sorted into cells, and the kernels that project data onto them.
#pragma once

#include "matrix/cell_matrix.h"
#include "runtime/plane.h"

namespace cellular {

// Buffered cells, which list the points that they cover, so that a search looks only at those
// nearby. They hold what moves or has no order: neurons and cities.

class Workspace;

/// A point in a cell's buffer.
struct CellEntry {
  Point at;
  int32_t index;  ///< Its place among all the points, below 2^kIndexBits.
};
inline constexpr int kIndexBits = 22;

/// The buffers lie end to end, row by row. So a cell has room for any number of points, and
/// neighbouring cells of a row are one range of entries. The order within a cell is arbitrary.
struct BufferedCells {
  CellMatrix matrix;
  int range;        ///< Of a search, in rings of cells.
  int32_t* starts;  ///< Each cell's first entry, and then the number of all.
  CellEntry* entries;

  /// Cells with one to four points each, if `count` points spread evenly from (0, 0) to `extent`.
  static BufferedCells make(Workspace& workspace, const MatrixOptions& options, Point extent,
                            int count);

  static constexpr int kAnyRange = 1 << 28;
  /// The same cells, for searches that go `rings` far.
  CELLULAR_INLINE BufferedCells with_range(int rings) const {
    return {matrix, rings, starts, entries};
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

// The data that a projection takes its points from, cell by cell.

/// Pixels, each with a weight.
struct PixelData {
  SpiralCells cells;
  Plane<const uint16_t> weights;

  const Lattice& lattice() const { return cells.matrix.lattice; }
};

/// Points of weight 1. They are stored in the order of their cells, which gives each cell a fixed
/// order where its entries have none.
struct PointData {
  BufferedCells cells;
  const Point* points;

  const Lattice& lattice() const { return cells.matrix.lattice; }
};

/// The grid of a kernel that has an item for each cell.
inline Grid grid_of(const Lattice& lattice) { return {lattice.columns, lattice.rows}; }

/// The Voronoi partition: gives each point its nearest site, the lowest of equals, or -1 if none is
/// within range. An item is a cell of the data.
struct PartitionPoints {
  using Shape = Items<200>;
  PointData data;
  BufferedCells sites;
  int32_t* nearest;
};

}  // namespace cellular
