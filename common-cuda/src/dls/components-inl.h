// The kernels of axes.h that need no energy.
#pragma once

#include "dls/axes-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const TakeComponent& k, Item item) {
  const Label label = get(k.labels.layer(item.layer).row(item.y) + item.x);
  put(k.component.layer(item.layer).row(item.y) + item.x, k.axis == 0 ? label.u : label.v);
  const Plane<uint8_t> caps = k.caps.layer(2 * item.layer);
  put(caps.row(item.y) + item.x, item.x + 1 < caps.width ? k.cap : 0);
  put(caps.layer(1).row(item.y) + item.x, item.y + 1 < caps.height ? k.cap : 0);
}
CELLULAR_KERNEL(TakeComponent);

LANE_FN void run(const ReturnComponent& k, Item item) {
  Label* const label = k.labels.layer(item.layer).row(item.y) + item.x;
  put(label,
      with_component(get(label), k.axis, get(k.component.layer(item.layer).row(item.y) + item.x)));
}
CELLULAR_KERNEL(ReturnComponent);

}  // namespace cellular::LANE_LAYER
