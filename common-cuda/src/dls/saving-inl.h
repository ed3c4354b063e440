// The acceptance rule's measure: what a change of some labels saves, pixel by pixel.
#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// The share of a pixel, which summed over the pixels is the fall in the whole image's energy.
/// `after(x, y, label)` gives the new label of any pixel whose present one is `label`.
template <class Energy, class L, class After>
LANE_FN int64_t saving_at(const Energy& energy, const Plane<L>& labels, int x, int y,
                          const After& after) {
  const auto before = get(labels.row(y) + x);
  const auto now = after(x, y, before);
  if (now == before) return 0;
  int64_t saving = energy.data(x, y, before) - energy.data(x, y, now);
  LANE_UNROLL for (int side = 0; side < 4; ++side) {
    const int way = side % 2;
    const int step = side < 2 ? 1 : -1;
    const int other_x = way == 0 ? x + step : x;
    const int other_y = way == 0 ? y : y + step;
    if (other_x < 0 || other_x >= labels.width || other_y < 0 || other_y >= labels.height) continue;
    const auto other_before = get(labels.row(other_y) + other_x);
    const auto other_now = after(other_x, other_y, other_before);
    // An edge whose ends both change counts for the first.
    if (step < 0 && other_now != other_before) continue;
    const int edge_x = min(x, other_x);
    const int edge_y = min(y, other_y);
    saving += energy.edge(edge_x, edge_y, way, before, other_before) -
              energy.edge(edge_x, edge_y, way, now, other_now);
  }
  return saving;
}

}  // namespace cellular::LANE_LAYER
