#pragma once

#include "matrix/spiral_search-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const RefreshCells& k, Team team, ScanScratch& scratch) {
  const BufferedCells& cells = k.cells;
  const int cell_count = cells.matrix.lattice.count();
  // Each cell counts in the next one's start. Filling the cell brings that to its true value.
  const auto counter = [&](Point at) {
    return cells.starts + 1 + cells.matrix.lattice.index_of(cells.matrix.cell_of(at));
  };
  team.items(cell_count + 1, [&](int i) { put(cells.starts + i, 0); });
  team.items(k.count, [&](int i) { team_add(counter(get(k.points + i)), 1); });
  exclusive_scan(team, scratch, cells.starts + 1, cell_count);
  team.items(k.count, [&](int i) {
    const Point at = get(k.points + i);
    put(cells.entries + team_add(counter(at), 1), {at, i});
  });
}
CELLULAR_KERNEL(RefreshCells);

LANE_FN void run(const PartitionPoints& k, Item at) {
  partition(k.data, {at.x, at.y}, k.sites, InThePlane{}, [&](const Datum& datum, Match site) {
    put(k.nearest + datum.index, site ? site.index() : -1);
  });
}
CELLULAR_KERNEL(PartitionPoints);

}  // namespace cellular::LANE_LAYER
