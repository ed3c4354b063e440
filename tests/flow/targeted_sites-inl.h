#pragma once

#include "flow/site_search-inl.h"
#include "flow/targeted_sites.h"

namespace cellular::LANE_LAYER {

struct DistanceFromTarget {
  Label target;

  LANE_FN int operator()(Label label) const { return distance(label, target); }
  static LANE_FN bool is_in_frame(Label /*label*/) { return true; }
};

LANE_FN void run(const ImproveTargetedSites& k, Item item) {
  const int x = k.search.round.sites.column(item.x, item.y);
  if (x >= k.targets.width) return;
  const DistanceFromTarget cost{get(k.targets.row(item.y) + x)};
  SearchedSite<DistanceFromTarget>(k.search, x, item.y, 0, cost).improve();
}
CELLULAR_KERNEL(ImproveTargetedSites);

}  // namespace cellular::LANE_LAYER
