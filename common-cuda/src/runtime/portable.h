// Scalar helpers that both host code and kernels may call. The standard library's are host-only:
// nvcc compiles a kernel that calls one to nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

/// Marks every function that a kernel calls. It is always inlined, so no copy that was compiled
/// for one instruction set can be linked into code for another.
#ifdef __CUDACC__
#define CELLULAR_INLINE __host__ __device__ __forceinline__
#else
#define CELLULAR_INLINE inline __attribute__((always_inline))
#endif

namespace cellular {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::ptrdiff_t, std::size_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
concept Number = std::is_arithmetic_v<T>;

// The order of the comparisons is that of x86's instructions, which matters for zeros' signs.
template <Number T>
CELLULAR_INLINE constexpr T min(T a, std::type_identity_t<T> b) {
  return a < b ? a : b;
}
template <Number T>
CELLULAR_INLINE constexpr T max(T a, std::type_identity_t<T> b) {
  return a > b ? a : b;
}
template <Number T>
CELLULAR_INLINE constexpr T clamp(T a, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return cellular::min(cellular::max(a, low), high);
}
template <Number T>
CELLULAR_INLINE constexpr T abs(T a) {
  return a < 0 ? -a : a;
}

/// IEEE 754 rounds it correctly, so it is the same on every processor.
CELLULAR_INLINE float square_root(float value) {
#ifdef __CUDA_ARCH__
  return ::sqrtf(value);
#else
  return __builtin_sqrtf(value);
#endif
}

/// a / b, rounded up, for a >= 0 and b > 0.
template <Number T>
CELLULAR_INLINE constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}
template <Number T>
CELLULAR_INLINE constexpr T round_up(T a, std::type_identity_t<T> multiple) {
  return ceil_div(a, multiple) * multiple;
}

/// std::array, for kernels.
template <class T, int Size>
struct Array {
  T at[Size];

  CELLULAR_INLINE constexpr T& operator[](int i) { return at[i]; }
  CELLULAR_INLINE constexpr const T& operator[](int i) const { return at[i]; }
};

}  // namespace cellular
