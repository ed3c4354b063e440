#include "som/trainer.h"

#include <cmath>
#include <utility>

#include "runtime/arguments.h"

namespace cellular {
namespace {

// The library's pow and exp round differently from one machine to the next. These two do not.

// For an exponent from 0 to 1.
double power(double base, double exponent) {
  constexpr int kBits = 24;
  double result = 1;
  for (int bit = 0; bit <= kBits; ++bit) {
    if (exponent >= 1) result *= base;
    exponent = 2 * (exponent - std::floor(exponent));
    base = std::sqrt(base);
  }
  return result;
}

double exp_of_minus(double x) { return power(0.36787944117144233, x); }

}  // namespace

Learning Learning::in_round(const SomSchedule& schedule, int round) {
  const double done = static_cast<double>(round) / max(schedule.rounds - 1, 1);
  const auto between = [&](double first, double last) {
    return static_cast<float>(first == last ? first : power(first, 1 - done) * power(last, done));
  };
  // No geometric series reaches 0, and any radius below 1 acts alike.
  constexpr float kLeastRadius = 0.5F;
  const float radius =
      between(max(schedule.first_radius, kLeastRadius), max(schedule.last_radius, kLeastRadius));
  Learning learning{between(schedule.first_rate, schedule.last_rate), static_cast<int>(radius), {}};
  for (int steps = 0; steps <= learning.reach; ++steps) {
    const double share = static_cast<double>(steps) / radius;
    learning.profile[steps] = static_cast<float>(exp_of_minus(share * share));
  }
  return learning;
}

PixelSource pixel_source(Workspace& workspace, const SpiralCells& cells,
                         Plane<const uint16_t> density, Plane<const uint16_t> chances) {
  const Lattice& lattice = cells.matrix.lattice;
  const auto weigh = [&](Plane<const uint16_t> weights) {
    auto* const sums = workspace.array<int64_t>(lattice.count() + 1);
    workspace.executor().fill(sums + lattice.count(), 0, sizeof *sums);
    workspace.executor().launch(WeighCells{{cells, weights}, sums}, grid_of(lattice));
    return sums;
  };
  const int64_t* const activity = weigh(density);
  if (!chances) return {{cells, density}, activity, activity};
  return {{cells, chances}, weigh(chances), activity};
}

Pulls::Pulls(Workspace& workspace, const Network& network)
    : executor_(workspace.executor()),
      network_(network),
      sums_(workspace.filled<Pull>(network.count())),
      next_sums_(workspace.array<Pull>(network.count())) {}

void Pulls::apply(const Learning& learning, bool by_means, Point* moved) {
  executor_.launch(ApplyPulls{network_, learning, by_means, sums_, next_sums_, moved},
                   grid_of(network_.lattice));
  std::swap(sums_, next_sums_);
}

const BufferedCells& Trainer::refresh() {
  executor_.launch(RefreshCells{network_.neurons, network_.count(), cells_}, {});
  return cells_;
}

Network Network::grid(Workspace& workspace, Topology topology, int count, int width, int height) {
  // Of regular tiles, in steps along a row.
  const double row_height = topology == Topology::quad      ? 1
                            : topology == Topology::rhombus ? 0.5
                                                            : 0.866;
  const double aspect = width * row_height / height;
  // Rounding up on the longer side adds the fewest neurons.
  const int shorter =
      max(1, static_cast<int>(std::lround(std::sqrt(count * min(aspect, 1 / aspect)))));
  const int longer = ceil_div(count, shorter);
  return {aspect < 1 ? Lattice::of_tiles(topology, shorter, longer)
                     : Lattice::of_tiles(topology, longer, shorter),
          false, workspace.array<Point>(shorter * longer)};
}

Network Network::ring(Workspace& workspace, int count) {
  return {Lattice::of_tiles(Topology::quad, count, 1), true, workspace.array<Point>(count)};
}

}  // namespace cellular
