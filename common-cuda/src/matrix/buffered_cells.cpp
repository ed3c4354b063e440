#include "matrix/buffered_cells.h"

#include "runtime/workspace.h"

namespace cellular {

BufferedCells BufferedCells::make(Workspace& workspace, Point extent, int count) {
  // Smaller cells send a search through more rings; larger ones give it more points to measure.
  constexpr int kMostCellsForAPoint = 2;
  BufferedCells cells{};
  cells.side_bits = -1;
  do {
    ++cells.side_bits;
    cells.columns = ceil_div(extent.x, 1 << cells.side_bits);
    cells.rows = ceil_div(extent.y, 1 << cells.side_bits);
  } while (int64_t{cells.columns} * cells.rows > kMostCellsForAPoint * max(count, 1));
  cells.starts = workspace.array<int32_t>(cells.columns * cells.rows + 1);
  cells.residents = workspace.array<Resident>(count);
  return cells;
}

}  // namespace cellular
