#pragma once

#include "flow/delivery.h"
#include "flow/floats-inl.h"
#include "imaging/canvas-inl.h"

namespace cellular::LANE_LAYER {

/// The angle from the u axis towards the v axis, in turns from 0 to 1. Good to a quarter of a
/// degree.
LANE_FN Floats direction_of(Floats u, Floats v) {
  const Floats ratio = min(abs(u), abs(v)) / max(max(abs(u), abs(v)), 1e-20F);
  Floats turns = ratio * (0.125F + 0.04345F * (1.F - ratio));
  turns = select(abs(v) > abs(u), 0.25F - turns, turns);
  turns = select(u < 0, 0.5F - turns, turns);
  return select(v < 0, 1.F - turns, turns);
}

// Middlebury's wheel has 55 steps. Red is at 0, yellow at 15, green at 21, cyan at 25, blue at 36
// and magenta at 49.
LANE_FN Rgb<Strip<float>::kWidth> colour_wheel(Floats u, Floats v, float range) {
  const Floats squared = u * u + v * v + 1e-20F;
  Floats inverse = rough_rsqrt(squared);
  inverse *= 1.5F - 0.5F * squared * inverse * inverse;
  const Floats saturation = min(squared * inverse / range, 1);
  const auto shade = [&](Floats hue) {
    return convert<uint8_t>(255.5F - 255.F * saturation * (1.F - clamp(hue, 0, 1)));
  };
  const Floats step = direction_of(u, v) * 54.F;
  const auto ramp = [&](float zero, float one) { return (step - zero) * (1 / (one - zero)); };
  return {shade(max(ramp(21, 15), ramp(36, 49))), shade(min(ramp(0, 15), ramp(36, 25))),
          shade(min(ramp(21, 25), ramp(55, 49)))};
}

LANE_FN void run(const DeliverFlow& k, Strip<float> at) {
  Array<Floats, 2> flow{0, 0};
  if (k.field) {
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      const Floats value =
          k.at_half_size ? enlarged(k.field.layer(c), at) : at.load(k.field.layer(c));
      flow[c] = keep(lanes_between<float, at.kWidth>(0, at.count), value);
    }
  }
  if (k.vectors) store_interleaved(k.vectors.row(at.y) + 2 * at.x, flow, at.count);
  if (k.picture) draw(k.picture, at, colour_wheel(flow[0], flow[1], k.picture_range));
  if (k.consistent) {
    const Ints failed =
        k.failed ? gather(k.failed.row(at.y >> k.failed_level), at.columns() >> k.failed_level)
                 : Ints(0);
    at.store(k.consistent, convert<uint8_t>(keep(failed == 0, Ints(255))));
  }
}
CELLULAR_KERNEL(DeliverFlow);

}  // namespace cellular::LANE_LAYER
