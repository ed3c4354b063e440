#include "cellular/tour.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// A city for each 64 pixels.
Scenario::Step tour_of_noise(Rig& rig, Size size) {
  const int count = ceil_div(size.width * size.height, 64);
  const auto draws = noise<uint16_t>({count, 1}, 2, 1);
  std::vector<City> cities(count);
  for (int i = 0; i < count; ++i) cities[i] = {1.0 * draws.at(i, 0, 0), 0.3 * draws.at(i, 0, 1)};
  const auto solver = std::make_shared<TourSolver>(
      TourOptions{.matrix = {Topology::rhombus, 5},
                  .effort = {2, {1, 0.2F, 3, 1, 3}, {1, 1, 1, 1, 1}, 6, 0}},
      rig.execution());
  const View<int> output = rig.output<int>({count, 1});
  return [=, &rig] { rig.executor().copy(output.data, solver->solve(cities).data(), count); };
}

const bool kAdded = add_scenarios({{"tour", tour_of_noise, true}});

}  // namespace
}  // namespace cellular::testing
