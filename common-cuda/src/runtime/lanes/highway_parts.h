// The Highway lane layer, part 1: a vector of lanes is a few SIMD registers ("parts"). This file
// has the operations on one register. x86_parts.h and neon_parts.h have those that Highway lacks,
// and are the only files with a processor's own instructions.
#pragma once

#include <hwy/highway.h>

#include "runtime/lanes/layer.h"

#if HWY_ARCH_X86
#include "runtime/lanes/x86_parts.h"
#else
#include "runtime/lanes/neon_parts.h"
#endif
#if HWY_MAJOR == 0
#include "runtime/lanes/old_highway.h"
#endif

namespace cellular::LANE_LAYER {

/// The lanes of T that fill a register.
template <class T>
inline constexpr int kFit = HWY_MAX_BYTES / sizeof(T);

template <class T, int N>
struct Parts {
  static constexpr int kPartLanes = N < kFit<T> ? N : kFit<T>;
  static constexpr int kParts = N / kPartLanes;
  using Tag = hn::FixedTag<T, kPartLanes>;
  using Part = hn::Vec<Tag>;
  using MaskPart = hn::Mask<Tag>;

  static LANE_FN Part broadcast(T value) { return hn::Set(Tag(), value); }
  static LANE_FN Part iota(int part) {
    const int first = part * kPartLanes;
    return hn::Iota(Tag(), static_cast<T>(first));
  }
  template <class From>
  static LANE_FN Part from_bits(From part) {
    return hn::BitCast(Tag(), part);
  }
  template <class From>
  static LANE_FN MaskPart rebind(From mask) {
    return hn::RebindMask(Tag(), mask);
  }
  static LANE_FN Part from_mask(MaskPart mask) { return hn::VecFromMask(Tag(), mask); }
};

namespace op {

using hn::Abs, hn::Add, hn::And, hn::AverageRound, hn::Div, hn::Eq, hn::IfThenElse, hn::Sqrt;
using hn::IfThenElseZero, hn::Lt, hn::Mul;
using hn::Not, hn::Or, hn::PopulationCount, hn::SaturatedAdd, hn::SaturatedSub, hn::ShiftLeftSame;
using hn::ShiftRightSame, hn::Sub, hn::Xor;
#if HWY_MAJOR > 0
using hn::ConcatEven, hn::ConcatOdd, hn::LoadInterleaved2, hn::LoadInterleaved3;
using hn::LoadInterleaved4, hn::StoreInterleaved2, hn::StoreInterleaved3, hn::StoreInterleaved4;
#endif

// What follows is missing from Highway up to 1.0.3.

template <class V>
LANE_FN auto AtLeast(V a, V b) {
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::Ge(a, b);
  } else {
    return Eq(Max(a, b), a);
  }
}

template <class V>
LANE_FN auto bytes_of(V v) {
  return hn::BitCast(hn::Repartition<uint8_t, hn::DFromV<V>>(), v);
}

template <class V>
LANE_FN V AverageBytes(V a, V b) {
  return hn::BitCast(hn::DFromV<V>(), AverageRound(bytes_of(a), bytes_of(b)));
}

template <class V>
LANE_FN V MinHalves(V a, V b) {
  const hn::Repartition<uint16_t, hn::DFromV<V>> halves;
  return hn::BitCast(hn::DFromV<V>(), hn::Min(hn::BitCast(halves, a), hn::BitCast(halves, b)));
}

}  // namespace op
}  // namespace cellular::LANE_LAYER
