#pragma once

#include "stack/training/kernels.h"
#include "stack/windows-inl.h"

namespace cellular::LANE_LAYER {

/// For the kLanes pixels from (x, y) on, which have the scratch's columns from `column` on.
LANE_FN void rank_windows(const ObserveWindows& k, ObserveWindows::Scratch& scratch, int column,
                          int x, int y) {
  constexpr int kIndexBits = 5;
  const int samples = k.noisy.sample_count;
  const auto key = [&](int rank) { return &scratch.keys[rank][column]; };
  for (int i = 0; i < samples; ++i) {
    const auto values = convert<uint32_t>(load_sample<kLanes>(k.noisy, k.noisy.samples[i], x, y));
    store(key(i), values << kIndexBits | i);
  }
  for (int i = 0; i < k.network.count; ++i) {
    const auto [low, high] = k.network.exchanges[i];
    const Vec<uint32_t> a = load(key(low));
    const Vec<uint32_t> b = load(key(high));
    store(key(low), min(a, b));
    store(key(high), max(a, b));
  }

  const auto input = convert<uint32_t>(load_replicated(k.noisy.from.row(y), x, k.clean.width));
  const auto clean = convert<uint32_t>(load_replicated(k.clean.row(y), x, k.clean.width));
  Vec<uint32_t> pattern = (1U << samples) - 1;
  for (int rank = 0; rank < samples; ++rank) {
    const Vec<uint32_t> sorted = load(key(rank));
    const Vec<uint32_t> error = apart(gated(k.noisy.gate, input, sorted >> kIndexBits), clean);
    store(key(rank), k.is_squared ? error * error : error);
    store(&scratch.patterns[rank][column], pattern);
    pattern ^= single_bit(sorted & ((1 << kIndexBits) - 1));
  }
}

/// Calls f(where the pattern is kept, gain) for each pattern of one pixel.
template <class F>
LANE_FN void for_gains(const ObserveWindows& k, ObserveWindows::Scratch& scratch, int column,
                       const F& f) {
  int64_t lower = get(&scratch.keys[0][column]);
  for (int rank = 1; rank < k.noisy.sample_count; ++rank) {
    const int64_t higher = get(&scratch.keys[rank][column]);
    f(&scratch.patterns[rank][column], lower - higher);
    lower = higher;
  }
}

LANE_FN void add_gains(const ObserveWindows& k, const Team& team, ObserveWindows::Scratch& scratch,
                       int pixels) {
  const auto for_all = [&](const auto& f) {
    team.items(pixels, [&](int column) { for_gains(k, scratch, column, f); });
  };
  switch (k.use) {
    case ObserveWindows::Use::own_table: {
      int64_t* const table = k.amounts + (ptrdiff_t{team.x} << k.noisy.sample_count);
      return for_all([&](const uint32_t* p, int64_t gain) { team_add(table + get(p), gain); });
    }
    case ObserveWindows::Use::mark:
      return for_all([&](const uint32_t* p, int64_t gain) {
        atomic_or(k.seen + get(p) / 32, static_cast<uint32_t>(gain != 0) << get(p) % 32);
      });
    case ObserveWindows::Use::shared_table:
      // A CPU's atomic waits for its cache line, so those are all sent for first.
      for_all([&](uint32_t* p, int64_t /*gain*/) {
        put(p, get(k.index + get(p) / 32).number_of(get(p)));
        prefetch(k.amounts + get(p));
      });
      return for_all([&](const uint32_t* number, int64_t gain) {
        if (gain != 0) atomic_add(k.amounts + get(number), gain);
      });
  }
}

LANE_FN void run(const ObserveWindows& k, Team team, ObserveWindows::Scratch& scratch) {
  constexpr int kWidth = ObserveWindows::kWidth;
  int64_t* const base_errors = k.base_errors + team.x * kWidth;
  const int across = ceil_div(k.area.width, kWidth);
  const int tiles = across * ceil_div(k.area.height, k.row_step);
  for (int tile = team.x; tile < tiles; tile += k.teams) {
    const int y = k.area.top + tile / across * k.row_step;
    if (!k.folds.contain(y)) continue;
    const int left = k.area.left + tile % across * kWidth;
    const int pixels = min(kWidth, k.area.left + k.area.width - left);
    team.warps(ceil_div(pixels, kLanes),
               [&](int warp) { rank_windows(k, scratch, warp * kLanes, left + warp * kLanes, y); });
    add_gains(k, team, scratch, pixels);
    if (k.use == ObserveWindows::Use::mark) continue;
    team.items(pixels, [&](int i) {
      put(base_errors + i, get(base_errors + i) + get(&scratch.keys[0][i]));
    });
  }
}
CELLULAR_KERNEL(ObserveWindows);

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

LANE_FN void run(const ThresholdDecisions& k, Team team, NoScratch& /*none*/) {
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
