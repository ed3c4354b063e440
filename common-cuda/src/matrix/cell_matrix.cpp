#include "matrix/cell_matrix.h"

#include "matrix/projection.h"
#include "runtime/arguments.h"
#include "runtime/workspace.h"

namespace cellular {

std::string_view name_of(Topology topology) {
  return name_among({"quad", "rhombus", "hexagonal"}, "topology", topology);
}

CellMatrix CellMatrix::make(Topology topology, Point extent, int most) {
  // The corners of smaller cells would not have whole coordinates.
  constexpr int kLeastWidthBits = 3;
  for (int width_bits = kLeastWidthBits;; ++width_bits) {
    const int row_bits = topology == Topology::rhombus ? width_bits - 1 : width_bits;
    const int across = ceil_div(extent.x, 1 << width_bits);
    const int down = ceil_div(extent.y, 1 << row_bits);
    if (int64_t{across} * down <= max(most, 1))
      return {Lattice::of_tiles(topology, across + 1, down + 1), width_bits, row_bits};
  }
}

BufferedCells BufferedCells::make(Workspace& workspace, const MatrixOptions& options, Point extent,
                                  int count) {
  // More cells send a search through more rings; fewer give it more points to measure.
  const CellMatrix matrix = CellMatrix::make(options.topology, extent, count);
  return {matrix, options.search_range > 0 ? options.search_range : kAnyRange,
          workspace.array<int32_t>(matrix.lattice.count() + 1), workspace.array<CellEntry>(count)};
}

}  // namespace cellular
