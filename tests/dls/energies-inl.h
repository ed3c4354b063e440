#pragma once

#include "dls/cell_search-inl.h"
#include "dls/energies.h"
#include "dls/site_search-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const ImproveTabulatedCells& k, Team team, CellScratch& scratch) {
  Cell(k.search, team, scratch)
      .improve([&](int x, int y, const Candidates& candidates, int count, uint8_t* costs) {
        for (int i = 0; i < count; ++i) {
          const int label = get(&candidates.label[i]) - k.search.lowest;
          store(costs + i * kLanes, load(k.costs.layer(label).row(y) + x));
        }
      });
}
CELLULAR_KERNEL(ImproveTabulatedCells);

struct DistanceFromTarget {
  Label target;

  LANE_FN int operator()(Label label) const { return distance(label, target); }
  static LANE_FN bool observes(Label /*label*/) { return true; }
};

LANE_FN void run(const ImproveTargetedSites& k, Item item) {
  const int x = k.search.round.sites.column(item.x, item.y);
  if (x >= k.targets.width) return;
  const DistanceFromTarget cost{get(k.targets.row(item.y) + x)};
  Site<DistanceFromTarget>(k.search, x, item.y, 0, cost).improve();
}
CELLULAR_KERNEL(ImproveTargetedSites);

}  // namespace cellular::LANE_LAYER
