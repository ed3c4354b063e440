// Selects the lane layer. The build compiles each kernel file once for each, with LANE_LAYER set to
// its namespace and one of LANES_HIGHWAY, LANES_PLAIN, LANES_CHECKED and LANES_WARP defined.
#pragma once

#include "runtime/kernel.h"
#include "runtime/plane.h"
#include "runtime/portable.h"

/// Marks every function of a kernel file.
#ifdef LANES_WARP
#define LANE_FN __device__ __forceinline__
#define LANE_UNROLL _Pragma("unroll")
#elif defined(LANES_HIGHWAY)
#define LANE_FN inline __attribute__((always_inline))
#define LANE_UNROLL _Pragma("GCC unroll 64")
#else
// Inlining loops over 32 lanes into every caller would take minutes to compile.
#define LANE_FN inline
#define LANE_UNROLL
#endif

namespace cellular::LANE_LAYER {

using cellular::abs, cellular::clamp, cellular::max, cellular::min;

/// Keeps a parameter out of template deduction, so that a scalar converts to a vector.
template <class T>
using Like = std::type_identity_t<T>;

template <int Bytes>
using Unsigned = std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, uint8_t, uint16_t>,
                                    std::conditional_t<Bytes == 4, uint32_t, uint64_t>>;

template <class T>
inline constexpr int64_t kLowest = std::is_signed_v<T> ? -(int64_t{1} << (8 * sizeof(T) - 1)) : 0;
template <class T>
inline constexpr int64_t kHighest = (int64_t{1} << (8 * sizeof(T) - std::is_signed_v<T>)) - 1;

}  // namespace cellular::LANE_LAYER
