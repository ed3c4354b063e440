#pragma once

#include "som/network.h"
#include "som/quantiles-inl.h"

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

}  // namespace cellular::LANE_LAYER
