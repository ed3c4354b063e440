#pragma once

#include "dls/axes.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

template <class Energy>
class Evaluator;

LANE_FN Label with_component(Label label, int axis, int value) {
  return axis == 0 ? Label::saturated(value, label.v) : Label::saturated(label.u, value);
}

template <class Energy>
class Evaluator<AlongAxis<Energy>> {
 public:
  static constexpr bool kFitsBytes = false;

  LANE_FN Evaluator(const AlongAxis<Energy>& along, int layer)
      : along_(along), whole_(along.energy, layer), labels_(along.labels.layer(layer)) {}

  LANE_FN int data(int x, int y, int value) const { return whole_.data(x, y, label(x, y, value)); }
  LANE_FN int edge(int x, int y, int way, int a, int b) const {
    return whole_.edge(x, y, way, label(x, y, a), label(x + 1 - way, y + way, b));
  }
  LANE_FN int shift() const { return along_.shift; }

 private:
  LANE_FN Label label(int x, int y, int value) const {
    return with_component(get(labels_.row(y) + x), along_.axis, value);
  }

  const AlongAxis<Energy>& along_;
  Evaluator<Energy> whole_;
  Plane<const Label> labels_;
};

}  // namespace cellular::LANE_LAYER
