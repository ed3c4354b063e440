// The Highway lane layer, part 1: a vector of lanes is a few SIMD registers ("parts"). This file
// has the operations on one register, and is the only one with processor-specific instructions.
#pragma once

#include <hwy/highway.h>

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

namespace hn = hwy::HWY_NAMESPACE;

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
using hn::IfThenElseZero, hn::Lt, hn::Max, hn::Min, hn::Mul, hn::MulFixedPoint15;
using hn::Not, hn::Or, hn::PopulationCount, hn::SaturatedAdd, hn::SaturatedSub, hn::ShiftLeftSame;
using hn::ShiftRightSame, hn::Sub, hn::Xor;

// What follows is missing from Highway 1.0.3.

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

LANE_FN __m128i dot_bytes(__m128i a, __m128i b) {
  return _mm_madd_epi16(_mm_maddubs_epi16(a, b), _mm_set1_epi16(1));
}
LANE_FN __m128i sad_bytes(__m128i a, __m128i b) { return _mm_sad_epu8(a, b); }
LANE_FN __m128i pack_bytes(__m128i low, __m128i high) { return _mm_packus_epi16(low, high); }
#if HWY_TARGET <= HWY_AVX2
LANE_FN __m256i dot_bytes(__m256i a, __m256i b) {
  return _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1));
}
LANE_FN __m256i sad_bytes(__m256i a, __m256i b) { return _mm256_sad_epu8(a, b); }
LANE_FN __m256i pack_bytes(__m256i low, __m256i high) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xD8);
}
#endif
#if HWY_TARGET <= HWY_AVX3
LANE_FN __m512i dot_bytes(__m512i a, __m512i b) {
  return _mm512_madd_epi16(_mm512_maddubs_epi16(a, b), _mm512_set1_epi16(1));
}
LANE_FN __m512i sad_bytes(__m512i a, __m512i b) { return _mm512_sad_epu8(a, b); }
LANE_FN __m512i pack_bytes(__m512i low, __m512i high) {
  return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0),
                                  _mm512_packus_epi16(low, high));
}
#endif

template <class V>
LANE_FN V DotBytes(V a, V b) {
  return V{dot_bytes(a.raw, b.raw)};
}

template <class V>
LANE_FN V DifferBytes(V a, V b) {
  const hn::DFromV<V> tag;
  const auto apart =
      Or(SaturatedSub(bytes_of(a), bytes_of(b)), SaturatedSub(bytes_of(b), bytes_of(a)));
  return DotBytes(hn::BitCast(tag, apart), hn::Set(tag, 0x01010101));
}

template <class V>
LANE_FN V DifferBytesPooled(V a, V b) {
  return V{sad_bytes(a.raw, b.raw)};
}

/// Two registers of 16-bit lanes, saturated into one of bytes.
template <class V>
LANE_FN auto PackBytes(V low, V high) {
  return hn::Vec<hn::Repartition<uint8_t, hn::DFromV<V>>>{pack_bytes(low.raw, high.raw)};
}

template <class V>
LANE_FN V MinHalves(V a, V b) {
  const hn::Repartition<uint16_t, hn::DFromV<V>> halves;
  return hn::BitCast(hn::DFromV<V>(), hn::Min(hn::BitCast(halves, a), hn::BitCast(halves, b)));
}

}  // namespace op
}  // namespace cellular::LANE_LAYER
