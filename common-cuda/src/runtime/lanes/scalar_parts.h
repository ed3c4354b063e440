// The scalar lane layers, part 1: a "part" is one lane. A CUDA thread holds one lane of a vector
// and the other layers hold them all, but the arithmetic below is the same code, so the checked
// executor tests what a GPU will run. The names are Highway's, and so is the behaviour.
#pragma once

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER {

/// Whether a vector belongs to one thread of a GPU, which moves its lanes as whole words.
#ifdef LANES_OF_A_GPU
template <int N>
inline constexpr bool kIsPrivate = N < kLanes;
#else
template <int N>
inline constexpr bool kIsPrivate = false;
#endif

/// The lanes of a strip. Where a pixel is less than a word, each thread has a strip of its own.
template <class T>
inline constexpr int kFit = sizeof(T) < 4 && kIsPrivate<4> ? 4 : kLanes;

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

/// A lane of one or two bytes, in a GPU's register of four. It knows that its value is in range,
/// where the compiler would mask it again after every minimum, select and saturating sum.
template <class T>
struct Widened {
  int value;

  Widened() = default;
  LANE_FN Widened(T narrow) : value(narrow) {}
  LANE_FN operator int() const { return value; }

  static LANE_FN Widened exactly(int in_range) {
    Widened result;
    result.value = in_range;
    return result;
  }
};

#ifdef LANES_PLAIN
template <class T>
using PartOf = T;  // A CPU's compiler may find vectors in it.
#else
template <class T>
using PartOf = std::conditional_t<sizeof(T) < 4, Widened<T>, T>;
#endif

template <class T, int N>
struct Parts {
  static_assert(N <= kLanes);
  static constexpr int kParts = kSpread<N> ? N / kLanes : N;
  using Part = PartOf<T>;
  using MaskPart = bool;

  static LANE_FN Part broadcast(T value) { return value; }
  static LANE_FN Part iota(int part) { return static_cast<T>(lane_of<N>(part)); }
  template <class From>
  static LANE_FN Part from_bits(From part) {
    if constexpr (sizeof(T) < 4) {
      return static_cast<T>(part);
    } else {
      return same_bits<T>(part);
    }
  }
  static LANE_FN bool rebind(bool mask) { return mask; }
  static LANE_FN Part from_mask(bool mask) { return mask ? static_cast<T>(-1) : T{0}; }
};

namespace op {

/// Integers wrap, which C++ promises only for unsigned ones.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Unsigned<sizeof(T) <= 4 ? 4 : 8>, T>;

template <class T>
LANE_FN int saturate(int value) {
  return clamp(value, static_cast<int>(kLowest<T>), static_cast<int>(kHighest<T>));
}

// `kind` makes a Widened of a result: `wrapped` if that may be out of range, else `exact`.
template <class T>
LANE_FN Widened<T> wrapped(int result) {
  return static_cast<T>(result);
}
template <class T>
LANE_FN Widened<T> exact(int result) {
  return Widened<T>::exactly(result);
}
#define CELLULAR_SCALAR_OP(name, kind, result)                   \
  template <class T>                                             \
  LANE_FN T name(T a, T b) {                                     \
    return static_cast<T>(result);                               \
  }                                                              \
  template <class T>                                             \
  LANE_FN Widened<T> name(Widened<T> first, Widened<T> second) { \
    const int a = first;                                         \
    const int b = second;                                        \
    return kind<T>(result);                                      \
  }
CELLULAR_SCALAR_OP(Add, wrapped, Wrapping<T>(a) + Wrapping<T>(b))
CELLULAR_SCALAR_OP(Sub, wrapped, Wrapping<T>(a) - Wrapping<T>(b))
CELLULAR_SCALAR_OP(Mul, wrapped, Wrapping<T>(a) * Wrapping<T>(b))
CELLULAR_SCALAR_OP(Div, wrapped, a / b)
CELLULAR_SCALAR_OP(And, exact, (a & b))
CELLULAR_SCALAR_OP(Or, exact, a | b)
CELLULAR_SCALAR_OP(Xor, exact, a ^ b)
CELLULAR_SCALAR_OP(Min, exact, min(a, b))
CELLULAR_SCALAR_OP(Max, exact, max(a, b))
CELLULAR_SCALAR_OP(SaturatedAdd, exact,
                   std::is_signed_v<T> ? saturate<T>(a + b) : min<int>(a + b, kHighest<T>))
CELLULAR_SCALAR_OP(SaturatedSub, exact,
                   std::is_signed_v<T> ? saturate<T>(a - b) : max<int>(a - b, 0))
CELLULAR_SCALAR_OP(AverageRound, exact, (a + b + 1) >> 1)
CELLULAR_SCALAR_OP(MulFixedPoint15, exact, (a * b + 0x4000) >> 15)
#undef CELLULAR_SCALAR_OP

LANE_FN bool Not(bool mask) { return !mask; }
template <class T>
LANE_FN T Not(T a) {
  return static_cast<T>(~a);
}
template <class T>
LANE_FN Widened<T> Not(Widened<T> a) {
  return wrapped<T>(~a.value);
}
template <class T>
LANE_FN T Abs(T a) {
  return a < 0 ? Sub(T(0), a) : a;
}
LANE_FN float Abs(float a) { return same_bits<float>(same_bits<uint32_t>(a) & 0x7FFFFFFFU); }
LANE_FN float Sqrt(float a) { return square_root(a); }

template <class T>
LANE_FN T ShiftLeftSame(T a, int bits) {
  return static_cast<T>(Wrapping<T>(a) << bits);
}
template <class T>
LANE_FN T ShiftRightSame(T a, int bits) {
  return static_cast<T>(a >> bits);
}
template <class T>
LANE_FN Widened<T> ShiftRightSame(Widened<T> a, int bits) {
  return exact<T>(a.value >> bits);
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
  return mask ? yes : T(0);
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
LANE_FN uint32_t MinHalves(uint32_t a, uint32_t b) { return __vminu2(a, b); }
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
LANE_FN uint32_t MinHalves(uint32_t a, uint32_t b) {
  return min(a >> 16, b >> 16) << 16 | min(a & 0xFFFF, b & 0xFFFF);
}
#endif
LANE_FN int32_t DifferBytesPooled(int32_t a, int32_t b) { return DifferBytes(a, b); }

}  // namespace op
}  // namespace cellular::LANE_LAYER
