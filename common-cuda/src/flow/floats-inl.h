// Arithmetic that the flow's kernels share.
#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

using Floats = Strip<float>::Of<float>;
using Ints = Strip<float>::Of<int32_t>;

// Arithmetic on the exponent of a positive number. Good to 4% and 13%, which is enough for weights,
// and unlike the processors' own approximations it gives the same bits everywhere.
LANE_FN Floats rough_rsqrt(Floats a) { return as<float>(0x5F37642F - (as<int32_t>(a) >> 1)); }
LANE_FN Floats rough_inverse(Floats a) { return as<float>(0x7EF311C7 - as<int32_t>(a)); }

/// Falls from 1 as two guides differ; it is a half at a distance of 1 / `sharpness`.
LANE_FN Floats likeness(Ints a, Ints b, float sharpness) {
  const Floats unlike = convert<float>(differ4(a, b)) * sharpness;
  return rough_inverse(1.F + unlike * unlike);
}

/// A strip of one layer of a field, enlarged from the level above.
LANE_FN Floats enlarged(const Plane<const float>& coarse, Strip<float> at) {
  const float* const near = coarse.row(at.y / 2) + at.x / 2;
  const float* const far = coarse.clamped_row(at.y / 2 + at.y % 2 * 2 - 1) + at.x / 2;
  const auto odd = (Ints::index() & 1) != 0;
  const auto across = [&](const float* row) {
    const auto doubled = [&](int dx) { return load_doubled<at.kWidth>(row + dx); };
    return doubled(0) * 3.F + select(odd, doubled(1), doubled(-1));
  };
  return across(near) * 0.375F + across(far) * 0.125F;
}

}  // namespace cellular::LANE_LAYER
