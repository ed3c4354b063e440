#pragma once

#include "flow/delivery.h"
#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

/// u and v of a strip at full size. Lanes beyond the row are 0.
LANE_FN Array<Floats, 2> flow_of(const FoundFlow& found, Strip<float> at) {
  Array<Floats, 2> flow{0, 0};
  if (!found.field) return flow;
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    const Floats value =
        found.at_half_size ? enlarged(found.field.layer(c), at) : at.load(found.field.layer(c));
    flow[c] = keep(lanes_between<float, at.kWidth>(0, at.count), value);
  }
  return flow;
}

}  // namespace cellular::LANE_LAYER
