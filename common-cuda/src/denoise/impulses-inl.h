#pragma once

#include "denoise/impulses.h"
#include "denoise/values-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const MendStuckPixels& k, Item item) {
  const int x = get(&k.places[item.x].x);
  const int y = get(&k.places[item.x].y);
  const auto middle = [&](const auto& plane) {
    // At a border, the neighbour on the other side counts twice.
    const auto beside = [](int at, int step, int side) {
      return clamp(at + step < 0 || at + step >= side ? at - step : at + step, 0, side - 1);
    };
    const float a = get(plane.row(y) + beside(x, -1, plane.width));
    const float b = get(plane.row(y) + beside(x, 1, plane.width));
    const float c = get(plane.row(beside(y, -1, plane.height)) + x);
    const float d = get(plane.row(beside(y, 1, plane.height)) + x);
    return max(min(a, b), min(c, d)) / 2 + min(max(a, b), max(c, d)) / 2;
  };
  if (k.to.bytes) return put(k.to.bytes.row(y) + x, static_cast<uint8_t>(middle(k.from.bytes)));
  put(k.to.floats.row(y) + x, middle(k.from.floats));
}
CELLULAR_KERNEL(MendStuckPixels);

LANE_FN void run(const MendImpulses& k, Strip<float> at) {
  const auto near = [&](int dx, int dy) { return at.load(k.from, dx, dy); };
  const auto cross = [&](int dx, int dy) {
    return (near(dx, dy) + near(-dx, -dy)) + (near(dy, -dx) + near(-dy, dx));
  };
  const Floats own = near(0, 0);
  const Floats noisy = values_in(k.noisy, at);
  const auto was_changed = noisy != values_in(k.chosen, at);
  const Floats nearest = cross(1, 0);
  const Floats bend = (nearest - cross(1, 1)) * MendImpulses::kDiagonal +
                      (nearest - cross(2, 0)) * MendImpulses::kFar;
  if (k.odds == 0) {
    const Floats smooth = nearest * 0.25F + bend;
    return at.store(k.to, select(was_changed, own + (smooth - own) * MendImpulses::kStep, own), 2);
  }

  const Floats smooth = nearest * 0.25F + bend * k.kSharpness;
  const Array<Floats, 8> ring{near(-1, -1), near(0, -1), near(1, -1), near(1, 0),
                              near(1, 1),   near(0, 1),  near(-1, 1), near(-1, 0)};
  const Array<Floats, 4> outer{near(0, -2), near(2, 0), near(0, 2), near(-2, 0)};
  Floats activity = 0;
  Floats off_lines = abs(noisy - smooth);
  LANE_UNROLL for (int i = 0; i < 8; ++i) {
    activity += abs(ring[i] - ring[(i + 1) % 8]);
    if (i < 4) off_lines = min(off_lines, abs(noisy - (ring[i] + ring[i + 4]) * 0.5F));
    if (i % 2 == 1) activity += abs(ring[i] - outer[i / 2]);
  }
  const Floats distance = min((abs(noisy - smooth) + off_lines * k.kLineWeight) /
                                  (activity * k.kActivityWeight + k.level * k.kLeastScale),
                              100);
  const Floats square = distance * distance;
  const Floats odds =
      square * square * square * select(was_changed, Floats(k.odds * k.kChosenOdds), k.odds);
  at.store(k.to, smooth + (noisy - smooth) / (1.F + odds), 2);
}
CELLULAR_KERNEL(MendImpulses);

}  // namespace cellular::LANE_LAYER
