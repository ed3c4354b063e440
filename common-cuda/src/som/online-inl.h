#pragma once

#include "matrix/spiral_search-inl.h"
#include "runtime/random.h"
#include "som/online.h"
#include "som/roulette-inl.h"

namespace cellular::LANE_LAYER {

/// The share of the whole that lies before a point `within` (0 to 1) part `part` of `parts`.
LANE_FN float share_at(int part, float within, int parts) {
  return (static_cast<float>(part) + within) / static_cast<float>(parts);
}

LANE_FN void run(const LayOutNetwork& k, Item at) {
  const auto y_within_row = [&](float within) {
    return y_at_share(k.density, share_at(at.y, within, k.network.rows));
  };
  const float share = share_at(at.x, at.y % 2 == 0 ? 0.25F : 0.75F, k.network.columns);
  put(k.network.neurons + at.y * k.network.columns + at.x,
      {x_at_share(k.density, share, y_within_row(0), y_within_row(1)), y_within_row(0.5F)});
}
CELLULAR_KERNEL(LayOutNetwork);

LANE_FN void run(const Compete& k, Item at) {
  const uint64_t random = random_bits(k.seed, k.round, at.y, at.x);
  const auto jitter = [&](int shift) {
    return static_cast<float>(static_cast<uint16_t>(random >> shift)) / 0x10000;
  };
  const int y = y_at_share(k.density, share_at(at.y, jitter(0), k.strata.height));
  const int x = x_at_share(k.density, share_at(at.x, jitter(16), k.strata.width), y, y);
  Pull* const pull = k.pulls + nearest(k.cells, {x, y});
  atomic_add(&pull->x, x);
  atomic_add(&pull->y, y);
  atomic_add(&pull->count, 1);
}
CELLULAR_KERNEL(Compete);

/// The fewest steps between two neurons of a hexagonal grid.
LANE_FN int grid_distance(int column, int row, int other_column, int other_row) {
  const int down = other_row - row;
  const int across = (other_column - (other_row >> 1)) - (column - (row >> 1));
  return (abs(across) + abs(down) + abs(across + down)) / 2;
}

// A neuron moves to the weighted mean of the samples and of itself, with a weight of 1 / rate. For
// a low rate that is the sum of the published steps; for any, it cannot overshoot.
LANE_FN void run(const ApplyPulls& k, Item at) {
  const Network& network = k.network;
  const int index = at.y * network.columns + at.x;
  const Point from = get(network.neurons + index);
  const float fade = 1 / (k.learning.radius * k.learning.radius);
  const auto reach = static_cast<int>(k.learning.radius);
  float x = 0;
  float y = 0;
  float total = 1 / k.learning.rate;
  for (int row = max(at.y - reach, 0); row <= min(at.y + reach, network.rows - 1); ++row) {
    const int last = min(at.x + reach, network.columns - 1);
    for (int column = max(at.x - reach, 0); column <= last; ++column) {
      const int steps = grid_distance(at.x, at.y, column, row);
      const float weight = max(1 - fade * static_cast<float>(steps * steps), 0);
      const Pull pull = get(k.pulls + row * network.columns + column);
      x += weight * static_cast<float>(pull.x - pull.count * from.x);
      y += weight * static_cast<float>(pull.y - pull.count * from.y);
      total += weight * static_cast<float>(pull.count);
    }
  }
  put(network.neurons + index,
      {from.x + static_cast<int>(x / total), from.y + static_cast<int>(y / total)});
  put(k.next_pulls + index, {});
}
CELLULAR_KERNEL(ApplyPulls);

}  // namespace cellular::LANE_LAYER
