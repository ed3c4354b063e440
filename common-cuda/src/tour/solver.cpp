// A first tour from a ring of neurons that learns the places, and then local search.
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "runtime/capability.h"
#include "som/trainer.h"
#include "tour/city_index.h"
#include "tour/improver.h"
#include "tour/neighbours.h"

namespace cellular {
namespace {

// With fewer, cities have to share neurons, and the order among those is a guess.
constexpr int kNeuronsPerPlace = 2;
static_assert(kNeuronsPerPlace * kMaxCities <= 1 << kIndexBits);
// For each point that a round draws. With fewer, many pulls meet at a neuron and average out; the
// noise of single ones is what lets the ring find a better order.
constexpr int kNeuronsPerDraw = 8;
// The ring's first size is below twice this.
constexpr int kFewestNeurons = 16;
// At each size the radius falls from twice this, so doubling the ring leaves it as stiff as it was.
constexpr float kGrowthRadius = 4;
constexpr float kGrowthRate = 0.5F;

int draws_for(const Network& ring) { return ceil_div(ring.count(), kNeuronsPerDraw); }

// A box about the middle of the cities.
Network first_ring(Workspace& workspace, Point extent) {
  const Point low{extent.x / 4, extent.y / 4};
  const Point high{extent.x * 3 / 4, extent.y * 3 / 4};
  const std::array<Point, 4> corners{low, {high.x, low.y}, high, {low.x, high.y}};
  const Network ring = Network::ring(workspace, corners.size());
  workspace.executor().copy(ring.neurons, corners.data(), corners.size());
  return ring;
}

Network stretched(Workspace& workspace, const Network& ring, int count) {
  const Network larger = Network::ring(workspace, count);
  workspace.executor().launch(StretchRing{ring, larger}, {count});
  return larger;
}

// The published construction phase drags hundreds of neurons with each winner. A ring with half
// the neurons and half the radius learns the same shape in a quarter of the time.
Network grow(Workspace& workspace, const CityIndex& city_index, const TourOptions& options) {
  const int count = kNeuronsPerPlace * city_index.count();
  int halvings = 0;
  while (count >> (halvings + 1) >= kFewestNeurons) ++halvings;
  const SomSchedule schedule{kGrowthRate, kGrowthRate, 2 * kGrowthRadius, kGrowthRadius,
                             options.effort.growth_rounds};
  Network ring = first_ring(workspace, city_index.extent);
  for (; halvings > 0; --halvings) {
    ring = stretched(workspace, ring, count >> halvings);
    Trainer(workspace, ring, options.matrix, city_index.extent, options.seed + halvings)
        .train_online(city_index.data, draws_for(ring), schedule);
  }
  return stretched(workspace, ring, count);
}

// Places that share a neuron go by how far along the ring's direction they lie.
std::vector<int> read_order(Workspace& workspace, const CityIndex& city_index, const Network& ring,
                            const BufferedCells& cells) {
  Executor& executor = workspace.executor();
  auto* const found = workspace.array<int32_t>(city_index.count());
  executor.launch(
      PartitionPoints{city_index.data, cells.with_range(BufferedCells::kAnyRange), found},
      grid_of(city_index.data.lattice()));
  const std::vector<int32_t> nearest = executor.download(found, city_index.count());
  const std::vector<Point> neurons = executor.download(ring.neurons, ring.count());

  const auto key = [&](int place) {
    const Point before = neurons[(nearest[place] + ring.count() - 1) % ring.count()];
    const Point after = neurons[(nearest[place] + 1) % ring.count()];
    const Point at = city_index.points[place];
    return std::tuple(nearest[place],
                      int64_t{after.x - before.x} * at.x + int64_t{after.y - before.y} * at.y,
                      place);
  };
  std::vector<int> order(city_index.count());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
  return order;
}

/// The places, in the order in which the ring passes them.
std::vector<int> order_by_ring(Workspace& workspace, const CityIndex& city_index,
                               const TourOptions& options) {
  const Network ring = grow(workspace, city_index, options);
  Trainer trainer(workspace, ring, options.matrix, city_index.extent, options.seed);
  trainer.train_online(city_index.data, draws_for(ring), options.effort.online);
  trainer.train_batch(city_index.data, options.effort.batch);
  return read_order(workspace, city_index, ring, trainer.refresh());
}

std::vector<int> improve(Workspace& workspace, const CityIndex& city_index,
                         std::span<const City> cities, const TourOptions& options,
                         std::vector<int> order, const std::function<bool()>& should_stop) {
  const TourEffort& effort = options.effort;
  std::vector<int32_t> neighbours(order.size() * effort.neighbours);
  auto* const found = workspace.array<int32_t>(neighbours.size());
  workspace.executor().launch(FindNeighbours{city_index.data, effort.neighbours, found},
                              grid_of(city_index.data.lattice()));
  workspace.executor().copy(neighbours.data(), found, neighbours.size());

  std::vector<City> places(order.size());
  for (int place = 0; place < city_index.count(); ++place)
    places[place] = cities[city_index.first_city[place]];
  Improver improver(std::move(places), options.metric, neighbours, std::move(order), should_stop);
  improver.descend();
  // So few kicks take milliseconds, and often give a small instance its best tour.
  constexpr int kFewestCitiesToKick = 500;
  improver.kick(int64_t{effort.kicks} * max(city_index.count(), kFewestCitiesToKick), options.seed);
  improver.descend();
  return improver.order();
}

}  // namespace

struct [[gnu::visibility("hidden")]] TourSolver::State : Configured<TourOptions, kTourTrial> {
  using Configured::Configured;
};

CELLULAR_CONFIGURED_CAPABILITY(TourSolver, TourOptions);

std::vector<int> TourSolver::solve(std::span<const City> cities) {
  require_cities(cities);
  if (cities.empty()) return {};
  State& state = usable(state_);
  const TourOptions& options = state.options;
  Workspace& workspace = state.workspace;
  workspace.rewind();
  const CityIndex city_index(workspace, cities, options);
  std::vector<int> places = order_by_ring(workspace, city_index, options);
  // Every order of three places is the same tour.
  if (options.effort.neighbours > 0 && places.size() > 3) {
    places = improve(workspace, city_index, cities, options, std::move(places),
                     state.execution.should_stop);
  }

  std::vector<int> order;
  order.reserve(cities.size());
  for (const int place : places) {
    for (int city = city_index.first_city[place]; city != CityIndex::kNoCity;
         city = city_index.next_city[city])
      order.push_back(city);
  }
  std::rotate(order.begin(), std::find(order.begin(), order.end(), 0), order.end());
  return order;
}

}  // namespace cellular
