// Vectors of lanes, and the operations in which each lane stands alone.
#pragma once

#ifdef LANES_HIGHWAY
#include "runtime/lanes/highway_parts.h"
#else
#include "runtime/lanes/scalar_parts.h"
#endif

// The parts of a vector, unrolled.
#define LANE_FOR_PARTS(i, vector) \
  LANE_UNROLL for (int i = 0; i < std::remove_cvref_t<decltype(vector)>::kParts; ++i)

namespace cellular::LANE_LAYER {

/// N lanes of uint8_t, int16_t, uint16_t, int32_t, uint32_t or float. A scalar converts to a vector
/// that has it in every lane. int64_t lanes can be loaded, stored, added, shifted and compared.
///
/// N is kLanes in a team's cells, or a strip's own number. An item may also use private vectors of
/// up to 16 lanes, to work on a short run of memory at once.
template <class T, int N = kLanes>
struct Vec : Parts<T, N> {
  typename Parts<T, N>::Part part[Parts<T, N>::kParts];

  Vec() = default;
  template <Number Scalar>
  LANE_FN Vec(Scalar value) {
    LANE_FOR_PARTS(i, *this) part[i] = this->broadcast(static_cast<T>(value));
  }

  /// 0, 1, 2, ...
  static LANE_FN Vec index() {
    Vec v;
    LANE_FOR_PARTS(i, v) v.part[i] = v.iota(i);
    return v;
  }
};

/// The result of comparing vectors whose lanes have `Bytes` bytes.
template <int Bytes, int N = kLanes>
struct Mask : Parts<Unsigned<Bytes>, N> {
  typename Parts<Unsigned<Bytes>, N>::MaskPart part[Parts<Unsigned<Bytes>, N>::kParts];
};

#define CELLULAR_BINARY(name, Op)                                  \
  template <class T, int N>                                        \
  LANE_FN Vec<T, N> name(Vec<T, N> a, Like<Vec<T, N>> b) {         \
    LANE_FOR_PARTS(i, a) a.part[i] = op::Op(a.part[i], b.part[i]); \
    return a;                                                      \
  }
#define CELLULAR_OPERATOR(symbol, Op)                                \
  CELLULAR_BINARY(operator symbol, Op)                               \
  template <Number Scalar, class T, int N>                           \
  LANE_FN Vec<T, N> operator symbol(Scalar a, Vec<T, N> b) {         \
    return Vec<T, N>(a) symbol b;                                    \
  }                                                                  \
  template <class T, int N>                                          \
  LANE_FN void operator symbol##=(Vec<T, N>& a, Like<Vec<T, N>> b) { \
    a = a symbol b;                                                  \
  }
#define CELLULAR_UNARY(name, Op)                        \
  template <class T, int N>                             \
  LANE_FN Vec<T, N> name(Vec<T, N> a) {                 \
    LANE_FOR_PARTS(i, a) a.part[i] = op::Op(a.part[i]); \
    return a;                                           \
  }
#define CELLULAR_COMPARISON(symbol, result)                                    \
  template <class T, int N>                                                    \
  LANE_FN Mask<sizeof(T), N> operator symbol(Vec<T, N> a, Like<Vec<T, N>> b) { \
    Mask<sizeof(T), N> mask;                                                   \
    LANE_FOR_PARTS(i, a) mask.part[i] = mask.rebind(result);                   \
    return mask;                                                               \
  }
#define CELLULAR_MASK_OPERATOR(symbol, Op)                                     \
  template <int Bytes, int N>                                                  \
  LANE_FN Mask<Bytes, N> operator symbol(Mask<Bytes, N> a, Mask<Bytes, N> b) { \
    LANE_FOR_PARTS(i, a) a.part[i] = op::Op(a.part[i], b.part[i]);             \
    return a;                                                                  \
  }

// Integers wrap. Floats are rounded after every operation, never fused.
CELLULAR_OPERATOR(+, Add)
CELLULAR_OPERATOR(-, Sub)
CELLULAR_OPERATOR(*, Mul)  // Not for bytes.
CELLULAR_OPERATOR(/, Div)  // Floats only.
CELLULAR_OPERATOR(&, And)
CELLULAR_OPERATOR(|, Or)
CELLULAR_OPERATOR(^, Xor)
CELLULAR_UNARY(operator~, Not)
CELLULAR_BINARY(min, Min)
CELLULAR_BINARY(max, Max)
CELLULAR_UNARY(abs, Abs)
CELLULAR_UNARY(square_root, Sqrt)  // Floats only.

// For lanes of one or two bytes.
CELLULAR_BINARY(add_sat, SaturatedAdd)
CELLULAR_BINARY(sub_sat, SaturatedSub)
CELLULAR_BINARY(mean, AverageRound)          // Unsigned; rounds up.
CELLULAR_BINARY(mul_q15, MulFixedPoint15)    // int16_t: (a * b + 2^14) >> 15; not both -32768.
CELLULAR_UNARY(count_ones, PopulationCount)  // uint8_t.

// For int32_t lanes that hold four bytes each.
CELLULAR_BINARY(mean4, AverageBytes)   // The bytes' means, rounded up.
CELLULAR_BINARY(differ4, DifferBytes)  // The sum of the bytes' absolute differences.
/// Faster than differ4, but only the sum over the lanes is defined.
CELLULAR_BINARY(differ4_pooled, DifferBytesPooled)
/// Unsigned bytes times signed bytes, summed. The magnitudes of signed bytes 0 and 1, and those of
/// 2 and 3, add up to 128 at most.
CELLULAR_BINARY(dot4, DotBytes)

/// For uint32_t lanes that hold two halves of 16 bits each.
CELLULAR_BINARY(min2, MinHalves)

CELLULAR_COMPARISON(==, op::Eq(a.part[i], b.part[i]))
CELLULAR_COMPARISON(!=, op::Not(op::Eq(a.part[i], b.part[i])))
CELLULAR_COMPARISON(<, op::Lt(a.part[i], b.part[i]))
CELLULAR_COMPARISON(>, op::Lt(b.part[i], a.part[i]))
CELLULAR_COMPARISON(>=, op::AtLeast(a.part[i], b.part[i]))
CELLULAR_COMPARISON(<=, op::AtLeast(b.part[i], a.part[i]))
CELLULAR_MASK_OPERATOR(&, And)
CELLULAR_MASK_OPERATOR(|, Or)

#undef CELLULAR_BINARY
#undef CELLULAR_OPERATOR
#undef CELLULAR_UNARY
#undef CELLULAR_COMPARISON
#undef CELLULAR_MASK_OPERATOR

template <int Bytes, int N>
LANE_FN Mask<Bytes, N> operator!(Mask<Bytes, N> mask) {
  LANE_FOR_PARTS(i, mask) mask.part[i] = op::Not(mask.part[i]);
  return mask;
}

template <class T, int N>
LANE_FN Vec<T, N> operator<<(Vec<T, N> a, int bits) {
  LANE_FOR_PARTS(i, a) a.part[i] = op::ShiftLeftSame(a.part[i], bits);
  return a;
}
template <class T, int N>
LANE_FN Vec<T, N> operator>>(Vec<T, N> a, int bits) {
  LANE_FOR_PARTS(i, a) a.part[i] = op::ShiftRightSame(a.part[i], bits);
  return a;
}

/// 1 << bit, for bits from 0 to 31.
template <int N>
LANE_FN Vec<uint32_t, N> single_bit(Vec<uint32_t, N> bit) {
  LANE_FOR_PARTS(i, bit) bit.part[i] = bit.broadcast(1) << bit.part[i];
  return bit;
}

template <class T, int N>
LANE_FN Vec<T, N> select(Like<Mask<sizeof(T), N>> mask, Vec<T, N> yes, Like<Vec<T, N>> no) {
  LANE_FOR_PARTS(i, yes) {
    yes.part[i] = op::IfThenElse(yes.rebind(mask.part[i]), yes.part[i], no.part[i]);
  }
  return yes;
}

/// select(mask, v, 0).
template <class T, int N>
LANE_FN Vec<T, N> keep(Like<Mask<sizeof(T), N>> mask, Vec<T, N> v) {
  LANE_FOR_PARTS(i, v) v.part[i] = op::IfThenElseZero(v.rebind(mask.part[i]), v.part[i]);
  return v;
}

/// Every bit set where the mask is, so subtracting it counts.
template <class T, int N>
LANE_FN Vec<T, N> all_bits(Mask<sizeof(T), N> mask) {
  Vec<T, N> v;
  LANE_FOR_PARTS(i, v) v.part[i] = v.from_mask(v.rebind(mask.part[i]));
  return v;
}

/// The same bits as another type of the same size.
template <class To, class T, int N>
LANE_FN Vec<To, N> as(Vec<T, N> v) {
  static_assert(sizeof(To) == sizeof(T));
  Vec<To, N> result;
  LANE_FOR_PARTS(i, v) result.part[i] = result.from_bits(v.part[i]);
  return result;
}

template <class T, int N>
LANE_FN Vec<T, N> clamp(Vec<T, N> v, Like<Vec<T, N>> low, Like<Vec<T, N>> high) {
  return min(max(v, low), high);
}

/// min2(a + b, limit), where neither half of the sum overflows.
template <int N>
LANE_FN Vec<uint32_t, N> add_min2(Vec<uint32_t, N> a, Like<Vec<uint32_t, N>> b,
                                  Like<Vec<uint32_t, N>> limit) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  LANE_FOR_PARTS(i, a) a.part[i] = __viaddmin_u16x2(a.part[i], b.part[i], limit.part[i]);
  return a;
#else
  return min2(a + b, limit);
#endif
}

/// |a - b|, for unsigned lanes.
template <class T, int N>
LANE_FN Vec<T, N> apart(Vec<T, N> a, Like<Vec<T, N>> b) {
#ifdef LANES_WARP
  LANE_FOR_PARTS(i, a) a.part[i] = static_cast<T>(__usad(a.part[i], b.part[i], 0));
  return a;
#else
  return max(a, b) - min(a, b);
#endif
}

}  // namespace cellular::LANE_LAYER
