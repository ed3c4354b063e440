#pragma once

#include "som/sampling-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const LayOutNetwork& k, Item at) {
  const Lattice& lattice = k.network.lattice;
  const auto share_at = [](int part, float within, int parts) {
    return (static_cast<float>(part) + within) / static_cast<float>(parts);
  };
  const auto y_within_row = [&](float within) {
    return y_at_share(k.density, share_at(at.y, within, lattice.rows), k.bits);
  };
  const float within = !lattice.is_staggered ? 0.5F : at.y % 2 == 0 ? 0.25F : 0.75F;
  const Interval rows{y_within_row(0) >> k.bits, y_within_row(1) >> k.bits};
  put(k.network.neurons + lattice.index_of({at.x, at.y}),
      {x_at_share(k.density, share_at(at.x, within, lattice.columns), rows, k.bits),
       y_within_row(0.5F)});
}
CELLULAR_KERNEL(LayOutNetwork);

LANE_FN void run(const StretchRing& k, Item at) {
  const int64_t parts = k.to.count();
  const int64_t along = int64_t{at.x} * k.from.count();
  const auto before = static_cast<int>(along / parts);
  const Point a = get(k.from.neurons + before);
  const Point b = get(k.from.neurons + (before + 1) % k.from.count());
  const auto between = [&](int from, int to) {
    return from + static_cast<int>((to - from) * (along % parts) / parts);
  };
  put(k.to.neurons + at.x, {between(a.x, b.x), between(a.y, b.y)});
}
CELLULAR_KERNEL(StretchRing);

LANE_FN void run(const WeighCells& k, Item at) {
  const Lattice& lattice = k.data.cells.matrix.lattice;
  int64_t total = 0;
  for_data(k.data, {at.x, at.y}, [&](const Datum& pixel) { total += pixel.weight; });
  put(k.sums + lattice.index_of({at.x, at.y}), total);
  atomic_add(k.sums + lattice.count(), total);
}
CELLULAR_KERNEL(WeighCells);

template <class Source>
LANE_FN void run(const DrawAndCompete<Source>& k, Item at) {
  const uint64_t random = random_bits(k.seed, k.round, at.y, at.x);
  project(
      k.neurons,
      [&](const auto& f) {
        extract_from(k.source, {at.x, at.y}, k.draws, random, f);
      },
      InThePlane{},
      [&](const Datum& datum, Match winner) {
        if (winner) add_pull(k.pulls + winner.index(), datum.at, 1);
      });
}
CELLULAR_KERNEL(DrawAndCompete<PixelSource>);
CELLULAR_KERNEL(DrawAndCompete<PointData>);

template <class Data>
LANE_FN void run(const AllCompete<Data>& k, Item at) {
  partition(k.data, {at.x, at.y}, k.neurons, InThePlane{}, [&](const Datum& datum, Match winner) {
    if (winner) add_pull(k.pulls + winner.index(), datum.at, datum.weight);
  });
}
CELLULAR_KERNEL(AllCompete<PixelData>);
CELLULAR_KERNEL(AllCompete<PointData>);

/// Calls f(index, steps) for each neuron up to `reach` steps from `centre`.
template <class F>
LANE_FN void for_neighbourhood(const Network& network, Site centre, int reach, const F& f) {
  const Lattice& lattice = network.lattice;
  if (network.is_ring) {
    const int count = lattice.columns;
    for (int step = -min(reach, (count - 1) / 2); step <= min(reach, count / 2); ++step) {
      const int along = centre.column + step;
      f(along < 0 ? along + count : along >= count ? along - count : along, abs(step));
    }
    return;
  }
  const int bottom = min(centre.row + reach, lattice.rows - 1);
  for (int row = max(centre.row - reach, 0); row <= bottom; ++row) {
    const Interval columns = lattice.within(reach, centre, row);
    for (int column = columns.first; column <= columns.last; ++column)
      f(lattice.index_of({column, row}), lattice.steps_between(centre, {column, row}));
  }
}

// The published steps are added up. Where they would overshoot together, the neuron stops at their
// weighted mean.
LANE_FN void run(const ApplyPulls& k, Item at) {
  const int index = k.network.lattice.index_of({at.x, at.y});
  const Point from = get(k.network.neurons + index);
  float x = 0;
  float y = 0;
  float total = 0;
  for_neighbourhood(k.network, {at.x, at.y}, k.learning.reach, [&](int winner, int steps) {
    const Pull pull = get(k.pulls + winner);
    const auto weight = static_cast<float>(pull.weight);
    const float share = k.learning.profile[steps];
    const float each = k.by_means ? share / max(weight, 1) : share;
    x += each * static_cast<float>(pull.x - pull.weight * from.x);
    y += each * static_cast<float>(pull.y - pull.weight * from.y);
    total += each * weight;
  });
  const float scale = k.learning.rate / max(k.learning.rate * total, 1);
  const auto rounded = [](float step) {
    return static_cast<int>(step + (step < 0 ? -0.5F : 0.5F));
  };
  put(k.moved + index, {from.x + rounded(x * scale), from.y + rounded(y * scale)});
  put(k.next_pulls + index, {});
}
CELLULAR_KERNEL(ApplyPulls);

}  // namespace cellular::LANE_LAYER
