#include "som/online.h"

#include <cmath>
#include <utility>

#include "runtime/workspace.h"

namespace cellular {
namespace {

// In a round. More make it steadier, at the same cost as more rounds.
constexpr int kSamplesForANeuron = 2;

// A parabola stands in for the published exponential decay, as it rounds alike everywhere.
Learning learning_in(const SomSchedule& schedule, int round) {
  const float left =
      static_cast<float>(schedule.rounds - 1 - round) / static_cast<float>(schedule.rounds);
  const auto ease = [&](float first, float last) { return last + (first - last) * left * left; };
  return {ease(schedule.first.rate, schedule.last.rate),
          ease(schedule.first.radius, schedule.last.radius)};
}

}  // namespace

Network Network::make(Workspace& workspace, int count, int width, int height) {
  constexpr double kRowHeight = 0.866;  // Of regular hexagons, in steps along a row.
  const double aspect = width * kRowHeight / height;
  // Rounding up on the longer side adds the fewest neurons.
  const int shorter =
      max(1, static_cast<int>(std::lround(std::sqrt(count * min(aspect, 1 / aspect)))));
  const int longer = ceil_div(count, shorter);
  auto* const neurons = workspace.array<Point>(shorter * longer);
  return aspect < 1 ? Network{shorter, longer, neurons} : Network{longer, shorter, neurons};
}

void train_online(Workspace& workspace, const Network& network, const Density& density,
                  const BufferedCells& cells, const SomSchedule& schedule, uint32_t seed) {
  Executor& executor = workspace.executor();
  Pull* pulls = workspace.array<Pull>(network.count());
  Pull* next_pulls = workspace.array<Pull>(network.count());
  if (schedule.rounds > 0) executor.fill(pulls, 0, network.count() * sizeof(Pull));
  const Grid strata{kSamplesForANeuron * network.columns, network.rows};
  for (int round = 0; round < schedule.rounds; ++round) {
    executor.launch(RefreshCells{network.neurons, network.count(), cells}, {});
    executor.launch(Compete{density, cells, strata, seed, round, pulls}, strata);
    executor.launch(ApplyPulls{network, learning_in(schedule, round), pulls, next_pulls},
                    {network.columns, network.rows});
    std::swap(pulls, next_pulls);
  }
}

}  // namespace cellular
