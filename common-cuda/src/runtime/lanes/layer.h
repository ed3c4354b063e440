// What the lane layers share. The build compiles each kernel file once for each, with LANE_LAYER as
// its namespace and one of LANES_HIGHWAY, LANES_PLAIN, LANES_CHECKED and LANES_WARP defined.
#pragma once

#include "runtime/check_hooks.h"
#include "runtime/plane.h"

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

/// The checked layer has the shapes of a GPU's work, so that it tests what a GPU will run.
#if defined(LANES_WARP) || defined(LANES_CHECKED)
#define LANES_OF_A_GPU
#endif

namespace cellular::LANE_LAYER {

using cellular::abs, cellular::clamp, cellular::max, cellular::min, cellular::square_root;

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

/// The checked executor's hooks, which are nothing on the other lane layers.
namespace checks {

using check_hooks::kEveryLane, check_hooks::Scope;

#ifdef LANES_CHECKED
using check_hooks::atomic, check_hooks::begin, check_hooks::read, check_hooks::write;
#else
LANE_FN void begin(Scope /*scope*/) {}
LANE_FN void read(const void* /*address*/, size_t /*bytes*/, int /*lane*/) {}
LANE_FN void write(const void* /*address*/, size_t /*bytes*/, int /*lane*/) {}
LANE_FN void atomic(const void* /*address*/, size_t /*bytes*/) {}
#endif

/// Calls f(0) to f(count - 1) on one CPU thread: in order, or shuffled when checked.
template <class F>
LANE_FN void in_any_order(int count, [[maybe_unused]] Scope scope, const F& f) {
#ifdef LANES_CHECKED
  const int64_t step = check_hooks::shuffling_step(count);
  for (int i = 1; i <= count; ++i) {
    begin(scope);
    f(static_cast<int>(i * step % count));
  }
#else
  for (int i = 0; i < count; ++i) f(i);
#endif
}

}  // namespace checks

}  // namespace cellular::LANE_LAYER
