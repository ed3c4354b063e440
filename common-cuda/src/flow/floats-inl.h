// Arithmetic that the flow's kernels share.
#pragma once

#include "flow/delivery.h"
#include "flow/field.h"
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

/// The guess for a pixel of `level`, in a layer of that level's field.
LANE_FN float guessed(const Guess& guess, int level, int x, int y, int layer) {
  constexpr float kLongestMotion = 32768;
  const int shift = level - guess.level;
  const auto centre = [&](int i, int side) { return min((2 * i + 1) << shift >> 1, side - 1); };
  const float* const row = guess.vectors.row(centre(y, guess.vectors.height));
  const float value = get(row + 2 * centre(x, guess.vectors.width) + layer % 2);
  // Files mark unknown flow by huge values; this also drops NaN.
  if (!(abs(value) <= kLongestMotion)) return 0;
  return (layer / 2 == guess.direction ? value : 0 - value) / static_cast<float>(1 << shift);
}

/// The central differences across and down, in a plane with a margin of 2.
LANE_FN Array<Ints, 2> gradient_at(const Plane<const uint8_t>& grey, Ints x, Ints y) {
  const auto from_left = [&](Ints row) {
    return gather4(grey.data - 1, row * static_cast<int32_t>(grey.pitch) + x);
  };
  const Ints middle = from_left(y);
  return {
      (middle >> 16 & 255) - (middle & 255),
      (from_left(min(y + 1, grey.height - 1)) >> 8 & 255) - (from_left(max(y - 1, 0)) >> 8 & 255)};
}

LANE_FN Kinship read(const Kinship* kinship) {
  return {{get(&kinship->correlate[0]), get(&kinship->correlate[1])},
          {get(&kinship->have_picture[0]), get(&kinship->have_picture[1])}};
}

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
