#pragma once

#include "matrix/probes.h"
#include "matrix/spiral_search-inl.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const testing::FindNearest& k, Item at) {
  const Match found = spiral_search(k.cells, Euclidean{get(k.queries + at.x)});
  put(k.nearest + at.x, found ? found.index() : -1);
}
CELLULAR_KERNEL(testing::FindNearest);

LANE_FN void run(const testing::ScanAndFindLeast& k, Team team, ScanScratch& scratch) {
  team.items(1, [&](int) { put(k.results + 1, INT32_MAX); });
  team.items(k.count, [&](int i) {
    if (get(k.values + i) < team_get(k.results + 1)) team_min(k.results + 1, get(k.values + i));
  });
  const int32_t total = exclusive_scan(team, scratch, k.values, k.count);
  team.items(1, [&](int) { put(k.results, total); });
}
CELLULAR_KERNEL(testing::ScanAndFindLeast);

}  // namespace cellular::LANE_LAYER
