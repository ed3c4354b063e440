// The operations on one register that need x86's own instructions. vec.h says what each does.
#pragma once

#include <hwy/highway.h>

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

namespace hn = hwy::HWY_NAMESPACE;

namespace op {

using hn::Max, hn::Min;

LANE_FN __m128i dot_bytes(__m128i a, __m128i b) {
  return _mm_madd_epi16(_mm_maddubs_epi16(a, b), _mm_set1_epi16(1));
}
LANE_FN __m128i mul_rounded(__m128i a, __m128i b) { return _mm_mulhrs_epi16(a, b); }
LANE_FN __m128i sad_bytes(__m128i a, __m128i b) { return _mm_sad_epu8(a, b); }
LANE_FN __m128i pack_bytes(__m128i low, __m128i high) { return _mm_packus_epi16(low, high); }
#if HWY_TARGET <= HWY_AVX2
LANE_FN __m256i dot_bytes(__m256i a, __m256i b) {
  return _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1));
}
LANE_FN __m256i mul_rounded(__m256i a, __m256i b) { return _mm256_mulhrs_epi16(a, b); }
LANE_FN __m256i sad_bytes(__m256i a, __m256i b) { return _mm256_sad_epu8(a, b); }
LANE_FN __m256i pack_bytes(__m256i low, __m256i high) {
  return _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xD8);
}
#endif
#if HWY_TARGET <= HWY_AVX3
LANE_FN __m512i dot_bytes(__m512i a, __m512i b) {
  return _mm512_madd_epi16(_mm512_maddubs_epi16(a, b), _mm512_set1_epi16(1));
}
LANE_FN __m512i mul_rounded(__m512i a, __m512i b) { return _mm512_mulhrs_epi16(a, b); }
LANE_FN __m512i sad_bytes(__m512i a, __m512i b) { return _mm512_sad_epu8(a, b); }
LANE_FN __m512i pack_bytes(__m512i low, __m512i high) {
  return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0),
                                  _mm512_packus_epi16(low, high));
}
#endif

template <class V>
LANE_FN V MulFixedPoint15(V a, V b) {
  return V{mul_rounded(a.raw, b.raw)};
}

template <class V>
LANE_FN V DotBytes(V a, V b) {
  return V{dot_bytes(a.raw, b.raw)};
}

template <class V>
LANE_FN V DifferBytes(V a, V b) {
  const hn::DFromV<V> tag;
  const hn::Repartition<uint8_t, hn::DFromV<V>> bytes;
  const auto first = hn::BitCast(bytes, a);
  const auto second = hn::BitCast(bytes, b);
  const auto apart = hn::Or(hn::SaturatedSub(first, second), hn::SaturatedSub(second, first));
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

}  // namespace op
}  // namespace cellular::LANE_LAYER
