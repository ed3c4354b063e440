// Reads a plane between its pixels. It needs a margin of 2, and places beyond it take its border.
#pragma once

#include <cfloat>

#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

/// The depth of the cubic's negative lobes. It is a little sharper than Catmull-Rom's 0.5. The
/// inner taps are chosen so that a ramp still comes out exact.
inline constexpr float kLobe = 0.68F;
/// Horizontal positions and taps are in 1/64, so that one dot product of bytes filters a row.
inline constexpr int kTapUnit = 64;

LANE_FN Ints cubic_taps(Ints fraction) {
  const Floats t = convert<float>(fraction) * (1.F / kTapUnit);
  const Floats lobes = t * (1.F - t) * (kLobe * kTapUnit);
  const Ints first = convert<int32_t>(lobes * (1.F - t) + 0.5F);
  const Ints last = convert<int32_t>(lobes * t + 0.5F);
  const Ints third = fraction - first + last + last;
  const Ints second = kTapUnit + first + last - third;
  return ((0 - first) & 255) | (second << 8) | (third << 16) | ((0 - last) << 24);
}

/// Filters what `value` gives for the four places from -1 to 2, at `t` of the way from 0 to 1.
template <class F>
LANE_FN Floats cubic(Floats t, const F& value) {
  const Floats lobes = t * (1.F - t) * kLobe;
  const Floats last = lobes * t;
  const Floats first = lobes - last;
  const Floats third = t - first + 2.F * last;
  return value(0) * (1.F + lobes - third) + value(1) * third - value(-1) * first - value(2) * last;
}

/// Filters down the rows. `across` takes the offset of a row's start.
template <class T, class F>
LANE_FN Floats cubic_down(const Plane<T>& plane, Floats y, const F& across) {
  const auto pitch = static_cast<int32_t>(plane.pitch);
  y = clamp(y, 0, plane.height - 1);
  const Ints row = convert<int32_t>(y);
  const Ints start = row * pitch;
  return cubic(y - convert<float>(row), [&](int dy) {
    return across(dy < 0 ? max(start - pitch, 0)
                         : min(start + dy * pitch, (plane.height - 1) * pitch));
  });
}

LANE_FN Floats bicubic(const Plane<const uint8_t>& plane, Floats x, Floats y) {
  const Ints column = convert<int32_t>(clamp(x, 0, plane.width - 1) * kTapUnit + 0.5F);
  const Ints taps = cubic_taps(column & (kTapUnit - 1));
  return cubic_down(
             plane, y,
             [&](Ints start) {
               return convert<float>(dot4(gather4(plane.data - 1, start + (column >> 6)), taps));
             }) *
         (1.F / kTapUnit);
}

/// It stays within the values that it reads, since their white may be unknown.
LANE_FN Floats bicubic(const Plane<const float>& plane, Floats x, Floats y) {
  x = clamp(x, 0, plane.width - 1);
  const Ints column = convert<int32_t>(x);
  Floats low = FLT_MAX;
  Floats high = -FLT_MAX;
  const Floats filtered = cubic_down(plane, y, [&](Ints start) {
    return cubic(x - convert<float>(column), [&](int dx) {
      const Floats value = gather(plane.data + dx, start + column);
      low = min(low, value);
      high = max(high, value);
      return value;
    });
  });
  return clamp(filtered, low, high);
}

}  // namespace cellular::LANE_LAYER
