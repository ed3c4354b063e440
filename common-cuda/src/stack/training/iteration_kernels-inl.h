#pragma once

#include "runtime/lanes/lanes.h"
#include "stack/training/iteration_kernels.h"

namespace cellular::LANE_LAYER {

using Decisions = Vec<int64_t>;

/// What the pattern without the sample has after STACK. The one with it has the rest of the sum.
LANE_FN Decisions lower_share(Decisions without, Decisions with) {
  return min(without, (without + with) >> 1);
}

template <int Sample = 0>
LANE_FN Decisions stack_lanes(Decisions own, int end) {
  if constexpr (Sample < kLaneSamples) {
    if (Sample >= end) return own;
    const Decisions other = swap_lanes<1 << Sample>(own);
    const auto lacks_sample = (Decisions::index() & (1 << Sample)) == 0;
    return stack_lanes<Sample + 1>(
        select(lacks_sample, lower_share(own, other), own + other - lower_share(other, own)), end);
  }
  return own;
}

LANE_FN void run(const StackDecisions& k, Team team, StackDecisions::Scratch& scratch) {
  const int rows = 1 << k.row_samples;
  // The team's number gives the samples below the rows', and then those above them.
  const int below = k.row_start - kLaneSamples;
  const int origin =
      (team.x >> below << (k.row_start + k.row_samples)) + team.x % (1 << below) * kLanes;

  team.warps(rows, [&](int row) {
    const int at = origin + (row << k.row_start);
    Decisions values = load(k.decisions + at);
    if (k.gains != nullptr) values += load(k.gains + at);
    store(&scratch.rows[row][0], k.first == 0 ? stack_lanes(values, k.end) : values);
  });
  for (int sample = max(k.first, kLaneSamples); sample < k.end; ++sample) {
    const int step = 1 << (sample - k.row_start);
    team.warps(rows / 2, [&](int pair) {
      const int row = pair + (pair & -step);
      const Decisions without = load(&scratch.rows[row][0]);
      const Decisions with = load(&scratch.rows[row + step][0]);
      const Decisions lower = lower_share(without, with);
      store(&scratch.rows[row][0], lower);
      store(&scratch.rows[row + step][0], without + with - lower);
    });
  }
  team.warps(rows, [&](int row) {
    store(k.decisions + origin + (row << k.row_start), load(&scratch.rows[row][0]));
  });
}
CELLULAR_KERNEL(StackDecisions);

LANE_FN void run(const ThresholdDecisions& k, Team team, ThresholdDecisions::Scratch& /*none*/) {
  team.warps(1, [&](int /*only*/) {
    Decisions total = 0;
    for (int row = team.x * k.rows; row < (team.x + 1) * k.rows; ++row) {
      const Decisions now = load(k.decisions + row * kLanes);
      const Decisions growth = now - load(k.earlier + row * kLanes);
      store(k.earlier + row * kLanes, now);
      total += max(growth, 0);
      put(k.negative + row,
          static_cast<uint32_t>(bits(growth < -ThresholdDecisions::kRoundingNoise)));
    }
    store(k.sums + team.x * kLanes, total);
  });
}
CELLULAR_KERNEL(ThresholdDecisions);

}  // namespace cellular::LANE_LAYER
