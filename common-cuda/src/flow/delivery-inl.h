#pragma once

#include "flow/found-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const DeliverFlow& k, Strip<float> at) {
  const FoundFlow& found = k.found;
  if (k.vectors) store_interleaved(k.vectors.row(at.y) + 2 * at.x, flow_of(found, at), at.count);
  if (!k.consistent) return;
  const Ints failed = found.failed ? gather(found.failed.row(at.y >> found.failed_level),
                                            at.columns() >> found.failed_level)
                                   : Ints(0);
  at.store(k.consistent, convert<uint8_t>(keep(failed == 0, Ints(255))));
}
CELLULAR_KERNEL(DeliverFlow);

}  // namespace cellular::LANE_LAYER
