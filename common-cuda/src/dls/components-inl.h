// The kernels of labelling.h that need no energy.
#pragma once

#include "dls/labelling.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const TakeComponent& k, Item item) {
  const Label label = get(item.in(k.labels));
  put(item.in(k.component), k.axis == 0 ? label.u : label.v);
  const Plane<uint8_t> caps = k.caps.layer(2 * item.layer);
  put(caps.row(item.y) + item.x, item.x + 1 < caps.width ? k.cap : 0);
  put(caps.layer(1).row(item.y) + item.x, item.y + 1 < caps.height ? k.cap : 0);
}
CELLULAR_KERNEL(TakeComponent);

LANE_FN void run(const ReturnComponent& k, Item item) {
  Label* const label = item.in(k.labels);
  put(label, with_component(get(label), k.axis, get(item.in(k.component))));
}
CELLULAR_KERNEL(ReturnComponent);

}  // namespace cellular::LANE_LAYER
