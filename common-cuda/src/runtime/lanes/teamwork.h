// What the items of one team do together on the team's own memory, beside `team_add`.
#pragma once

#include "runtime/lanes/lanes.h"
#include "runtime/lanes/scan_scratch.h"

namespace cellular::LANE_LAYER {

/// atomic_min. On a CPU a team is one thread, so this takes no lock.
template <class T>
LANE_FN T team_min(T* to, Like<T> value) {
#if defined(LANES_WARP) || defined(LANES_CHECKED)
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
