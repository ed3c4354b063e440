// The data that a projection takes its points from, cell by cell.
#pragma once

#include "matrix/buffered_cells.h"
#include "matrix/spiral_cells.h"
#include "runtime/plane.h"

namespace cellular {

/// Pixels, each with a weight.
struct PixelData {
  SpiralCells cells;
  Plane<const uint16_t> weights;

  const Lattice& lattice() const { return cells.matrix.lattice; }
};

/// Points of weight 1. They are stored in the order of their cells, which gives each cell a fixed
/// order where its residents have none.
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
