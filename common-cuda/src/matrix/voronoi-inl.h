#pragma once

#include "matrix/projection-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const PartitionPoints& k, Item at) {
  partition(k.data, {at.x, at.y}, k.sites, InThePlane{}, [&](const Datum& datum, Match site) {
    put(k.nearest + datum.index, site ? site.index() : -1);
  });
}
CELLULAR_KERNEL(PartitionPoints);

}  // namespace cellular::LANE_LAYER
