#pragma once

#include "flow/found-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const DeliverFlow& k, Strip<float> at) {
  const FoundFlow& found = k.found;
  if (k.vectors) store_interleaved(k.vectors.row(at.y) + 2 * at.x, flow_of(found, at), at.count);
  if (!k.consistent) return;
  const auto flags = [&](const Plane<const int32_t>& plane, int level) {
    return gather(plane.row(at.y >> level), at.columns() >> level);
  };
  const Ints failed = found.field ? flags(found.failed, found.failed_level) |
                                        flags(found.unmatched, found.unmatched_level)
                                  : Ints(1);
  at.store(k.consistent, convert<uint8_t>(keep(failed == 0, Ints(255))));
}
CELLULAR_KERNEL(DeliverFlow);

}  // namespace cellular::LANE_LAYER
