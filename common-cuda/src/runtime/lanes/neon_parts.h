// The operations on one register that need Arm's own instructions. vec.h says what each does.
#pragma once

#include <hwy/highway.h>

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

namespace hn = hwy::HWY_NAMESPACE;

namespace op {

// NEON's own treat NaN and the signs of zeros otherwise than every other layer does.

template <class V>
LANE_FN V Min(V a, V b) {
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::IfThenElse(hn::Lt(a, b), a, b);
  } else {
    return hn::Min(a, b);
  }
}

template <class V>
LANE_FN V Max(V a, V b) {
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::IfThenElse(hn::Lt(b, a), a, b);
  } else {
    return hn::Max(a, b);
  }
}

template <class V>
LANE_FN V MulFixedPoint15(V a, V b) {
  if constexpr (sizeof a.raw == 16) {
    return V(vqrdmulhq_s16(a.raw, b.raw));
  } else {
    return V(vqrdmulh_s16(a.raw, b.raw));
  }
}

using Words = hn::Vec128<int32_t>;

// The even bytes and the odd ones, each in 16 bits. `b` is nearly always a constant.
LANE_FN Words DotBytes(Words a, Words b) {
  const uint16x8_t values = vreinterpretq_u16_s32(a.raw);
  const int16x8_t weights = vreinterpretq_s16_s32(b.raw);
  const int16x8_t even = vreinterpretq_s16_u16(values & 0xFF) * (weights << 8 >> 8);
  return Words(vpaddlq_s16(vmlaq_s16(even, vreinterpretq_s16_u16(values >> 8), weights >> 8)));
}

LANE_FN Words DifferBytes(Words a, Words b) {
  const uint8x16_t apart = vabdq_u8(vreinterpretq_u8_s32(a.raw), vreinterpretq_u8_s32(b.raw));
  return Words(vreinterpretq_s32_u32(vpaddlq_u16(vpaddlq_u8(apart))));
}

LANE_FN Words DifferBytesPooled(Words a, Words b) { return DifferBytes(a, b); }

/// Two registers of 16-bit lanes, saturated into one of bytes.
LANE_FN hn::Vec128<uint8_t> PackBytes(hn::Vec128<int16_t> low, hn::Vec128<int16_t> high) {
  return hn::Vec128<uint8_t>(vqmovun_high_s16(vqmovun_s16(low.raw), high.raw));
}

}  // namespace op
}  // namespace cellular::LANE_LAYER
