#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/graph.h"

namespace cellular::LANE_LAYER {

/// The lesser key takes a slot and the greater moves on, so no insertion needs a lock.
LANE_FN void insert_edge(const EdgeSet& edges, uint32_t a, uint32_t b) {
  uint32_t key = min(a, b) << 16 | max(a, b);
  for (uint32_t slot = key * 0x9E3779B1U >> (32 - edges.bits); key != EdgeSet::kEmpty; ++slot) {
    const uint32_t old = atomic_min(edges.slots + slot % (1U << edges.bits), key);
    if (old == key) return;
    key = max(old, key);
  }
}

LANE_FN void run(const FindEdges& k, Item at) {
  constexpr int kRun = FindEdges::kRun;
  const int x = at.x * kRun;
  const int16_t* const own = k.labels.row(at.y) + x;
  const auto insert = [&](const int16_t* others, int count) {
    const auto differs = load<kRun>(own) != load<kRun>(others);
    for_set_bits(bits(differs & lanes_between<int16_t, kRun>(0, count - x)),
                 [&](int i) { insert_edge(k.edges, get(own + i), get(others + i)); });
  };
  insert(own + 1, k.labels.width - 1);
  insert(k.labels.clamped_row(at.y + 1) + x, k.labels.width);
}
CELLULAR_KERNEL(FindEdges);

LANE_FN void run(const MarkEdges& k, Item at) {
  const uint32_t key = get(k.edges.slots + at.x);
  if (key == EdgeSet::kEmpty) return;
  const LabelSums from = get(k.sums + (key >> 16));
  const LabelSums to = get(k.sums + (key & UINT16_MAX));
  const auto rounded = [](int64_t sum, int64_t count) {
    return static_cast<int>((sum + count / 2) / count);
  };
  const int64_t x0 = rounded(from.x, from.area);
  const int64_t y0 = rounded(from.y, from.area);
  const int64_t x1 = rounded(to.x, to.area);
  const int64_t y1 = rounded(to.y, to.area);
  const int64_t steps = max(max(abs(x1 - x0), abs(y1 - y0)), 1);
  for (int step = 0; step <= steps; ++step) {
    const int x = rounded(x0 * (steps - step) + x1 * step, steps);
    uint8_t* const row = k.marks.row(rounded(y0 * (steps - step) + y1 * step, steps));
    // Lines cross, and the smallest atomic is a word.
    atomic_or(reinterpret_cast<uint32_t*>(row) + x / 4, 0xFFU << (8 * (x % 4)));
  }
}
CELLULAR_KERNEL(MarkEdges);

}  // namespace cellular::LANE_LAYER
