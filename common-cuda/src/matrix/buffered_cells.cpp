#include "matrix/buffered_cells.h"

#include "runtime/workspace.h"

namespace cellular {

BufferedCells BufferedCells::make(Workspace& workspace, const MatrixOptions& options, Point extent,
                                  int count) {
  // More cells send a search through more rings; fewer give it more points to measure.
  const CellMatrix matrix = CellMatrix::make(options.topology, extent, count);
  return {matrix, options.search_range > 0 ? options.search_range : kAnyRange,
          workspace.array<int32_t>(matrix.lattice.count() + 1), workspace.array<Resident>(count)};
}

}  // namespace cellular
