// Integer atomics on 4 or 8 bytes, for items. The old value that some return depends on the order
// of the items, and so must not reach a result.
#pragma once

#include "runtime/lanes/shapes.h"

namespace cellular::LANE_LAYER {

#ifdef LANES_WARP

template <class T>
using CudaInteger =
    std::conditional_t<sizeof(T) == 4, T,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>;

template <class T>
LANE_FN T atomic_add(T* to, Like<T> value) {
  using Word = CudaInteger<std::make_unsigned_t<T>>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(to), static_cast<Word>(value)));
}

template <class T>
LANE_FN T atomic_min(T* to, Like<T> value) {
  return atomicMin(reinterpret_cast<CudaInteger<T>*>(to), static_cast<CudaInteger<T>>(value));
}

LANE_FN void atomic_or(uint32_t* to, uint32_t bits) {
  if (bits != 0) atomicOr(to, bits);
}

#else

template <class T>
LANE_FN T atomic_add(T* to, Like<T> value) {
  checks::atomic(to, sizeof(T));
  return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

template <class T>
LANE_FN T atomic_min(T* to, Like<T> value) {
  checks::atomic(to, sizeof(T));
  T old = __atomic_load_n(to, __ATOMIC_RELAXED);
  while (value < old &&
         !__atomic_compare_exchange_n(to, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
}

// The builtin writes through `to`. NOLINTNEXTLINE(readability-non-const-parameter)
LANE_FN void atomic_or(uint32_t* to, uint32_t bits) {
  checks::atomic(to, sizeof bits);
  // A load takes no lock.
  if ((bits & ~__atomic_load_n(to, __ATOMIC_RELAXED)) == 0) return;
  __atomic_fetch_or(to, bits, __ATOMIC_RELAXED);
}

#endif

/// atomic_add on a team's own memory. On a CPU a team is one thread, so this is a plain addition.
template <class T>
LANE_FN T team_add(T* to, Like<T> value) {
#ifdef LANES_OF_A_GPU
  return atomic_add(to, value);
#else
  return (*to += value) - value;
#endif
}

/// atomic_min. On a CPU a team is one thread, so this takes no lock.
template <class T>
LANE_FN T team_min(T* to, Like<T> value) {
#ifdef LANES_OF_A_GPU
  return atomic_min(to, value);
#else
  const T old = *to;
  *to = min(old, value);
  return old;
#endif
}

/// Reads a value that other items of the phase may be changing with `team_add` or `team_min`.
template <class T>
LANE_FN T team_get(const T* from) {
#ifdef LANES_WARP
  return *static_cast<const volatile T*>(from);
#else
  checks::atomic(from, sizeof(T));
  return *from;
#endif
}

/// Replaces each of `count` values by the sum of those before it, and returns the sum of all. It
/// takes three phases.
LANE_FN int32_t exclusive_scan(const Team& team, ScanScratch& scratch, int32_t* values, int count) {
  const int length = max(ScanScratch::kShortestChunk, ceil_div(count, ScanScratch::kChunks));
  const int chunks = ceil_div(count, length);
  const auto scan = [](int32_t* first, int size, int32_t total) {
    for (int i = 0; i < size; ++i) {
      const int32_t value = get(first + i);
      put(first + i, total);
      total += value;
    }
    return total;
  };
  team.items(chunks, [&](int chunk) {
    int32_t total = 0;
    for (int i = chunk * length; i < min(count, (chunk + 1) * length); ++i)
      total += get(values + i);
    put(&scratch.chunks[chunk], total);
  });
  team.items(1, [&](int) { put(&scratch.total, scan(&scratch.chunks[0], chunks, 0)); });
  team.items(chunks, [&](int chunk) {
    scan(values + chunk * length, min(length, count - chunk * length), get(&scratch.chunks[chunk]));
  });
  return get(&scratch.total);
}

}  // namespace cellular::LANE_LAYER
