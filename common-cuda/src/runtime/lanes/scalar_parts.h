// The scalar lane layers, part 1: a "part" is one lane. A CUDA thread holds one lane of a vector
// and the other layers hold them all, but the arithmetic below is the same code, so the checked
// executor tests what a GPU will run. The names are Highway's, and so is the behaviour.
#pragma once

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

template <class T>
inline constexpr int kFit = kLanes;

#ifdef LANES_WARP
/// Whether the lanes of a vector are the threads of a warp. Shorter vectors belong to one thread.
template <int N>
inline constexpr bool kSpread = N == kLanes;

template <int N>
LANE_FN int lane_of(int part) {
  return kSpread<N> ? static_cast<int>(threadIdx.x) : part;
}
#else
template <int N>
inline constexpr bool kSpread = false;

template <int N>
LANE_FN int lane_of(int part) {
  return part;
}
#endif

template <class To, class From>
LANE_FN To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <class T, int N>
struct Parts {
  static_assert(N <= kLanes);
  static constexpr int kParts = kSpread<N> ? 1 : N;
  using Part = T;
  using MaskPart = bool;

  static LANE_FN T broadcast(T value) { return value; }
  static LANE_FN T iota(int part) { return static_cast<T>(lane_of<N>(part)); }
  template <class From>
  static LANE_FN T from_bits(From part) {
    return same_bits<T>(part);
  }
  static LANE_FN bool rebind(bool mask) { return mask; }
  static LANE_FN T from_mask(bool mask) { return mask ? static_cast<T>(-1) : T{0}; }
};

namespace op {

/// Integers wrap, which C++ promises only for unsigned ones.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Unsigned<sizeof(T) <= 4 ? 4 : 8>, T>;

template <class T>
LANE_FN T saturate(int value) {
  return static_cast<T>(clamp(value, static_cast<int>(kLowest<T>), static_cast<int>(kHighest<T>)));
}

#define CELLULAR_SCALAR_OP(name, result) \
  template <class T>                     \
  LANE_FN T name(T a, T b) {             \
    return static_cast<T>(result);       \
  }
CELLULAR_SCALAR_OP(Add, Wrapping<T>(a) + Wrapping<T>(b))
CELLULAR_SCALAR_OP(Sub, Wrapping<T>(a) - Wrapping<T>(b))
CELLULAR_SCALAR_OP(Mul, Wrapping<T>(a) * Wrapping<T>(b))
CELLULAR_SCALAR_OP(Div, a / b)
CELLULAR_SCALAR_OP(And, (a & b))
CELLULAR_SCALAR_OP(Or, a | b)
CELLULAR_SCALAR_OP(Xor, a ^ b)
CELLULAR_SCALAR_OP(Min, min(a, b))
CELLULAR_SCALAR_OP(Max, max(a, b))
CELLULAR_SCALAR_OP(SaturatedAdd,
                   std::is_signed_v<T> ? saturate<T>(a + b) : min<int>(a + b, kHighest<T>))
CELLULAR_SCALAR_OP(SaturatedSub, std::is_signed_v<T> ? saturate<T>(a - b) : max<int>(a - b, 0))
CELLULAR_SCALAR_OP(AverageRound, (a + b + 1) >> 1)
CELLULAR_SCALAR_OP(MulFixedPoint15, (a * b + 0x4000) >> 15)
#undef CELLULAR_SCALAR_OP

LANE_FN bool Not(bool mask) { return !mask; }
template <class T>
LANE_FN T Not(T a) {
  return static_cast<T>(~a);
}
template <class T>
LANE_FN T Abs(T a) {
  return a < 0 ? Sub(T{0}, a) : a;
}
LANE_FN float Abs(float a) { return same_bits<float>(same_bits<uint32_t>(a) & 0x7FFFFFFFU); }

template <class T>
LANE_FN T ShiftLeftSame(T a, int bits) {
  return static_cast<T>(Wrapping<T>(a) << bits);
}
template <class T>
LANE_FN T ShiftRightSame(T a, int bits) {
  return static_cast<T>(a >> bits);
}

template <class T>
LANE_FN bool Eq(T a, T b) {
  return a == b;
}
template <class T>
LANE_FN bool Lt(T a, T b) {
  return a < b;
}
template <class T>
LANE_FN bool AtLeast(T a, T b) {
  return a >= b;
}
template <class T>
LANE_FN T IfThenElse(bool mask, T yes, T no) {
  return mask ? yes : no;
}
template <class T>
LANE_FN T IfThenElseZero(bool mask, T yes) {
  return mask ? yes : T{0};
}

#ifdef LANES_WARP
template <class T>
LANE_FN T PopulationCount(T a) {
  return static_cast<T>(__popc(a));
}
LANE_FN int32_t AverageBytes(int32_t a, int32_t b) { return __vavgu4(a, b); }
LANE_FN int32_t DifferBytes(int32_t a, int32_t b) { return __vsadu4(a, b); }
LANE_FN int32_t DotBytes(int32_t a, int32_t b) {
  int32_t sum;
  asm("dp4a.u32.s32 %0, %1, %2, 0;" : "=r"(sum) : "r"(a), "r"(b));
  return sum;
}
#else
template <class T>
LANE_FN T PopulationCount(T a) {
  return static_cast<T>(__builtin_popcount(a));
}
LANE_FN int byte_at(int32_t word, int shift) { return (word >> shift) & 0xFF; }
LANE_FN int32_t AverageBytes(int32_t a, int32_t b) {
  uint32_t mean = 0;
  for (int s = 0; s < 32; s += 8) {
    mean |= static_cast<uint32_t>(AverageRound(byte_at(a, s), byte_at(b, s))) << s;
  }
  return static_cast<int32_t>(mean);
}
LANE_FN int32_t DifferBytes(int32_t a, int32_t b) {
  int32_t sum = 0;
  for (int s = 0; s < 32; s += 8) sum += abs(byte_at(a, s) - byte_at(b, s));
  return sum;
}
LANE_FN int32_t DotBytes(int32_t a, int32_t b) {
  int32_t sum = 0;
  for (int s = 0; s < 32; s += 8) sum += byte_at(a, s) * static_cast<int8_t>(byte_at(b, s));
  return sum;
}
#endif
LANE_FN int32_t DifferBytesPooled(int32_t a, int32_t b) { return DifferBytes(a, b); }

}  // namespace op
}  // namespace cellular::LANE_LAYER
