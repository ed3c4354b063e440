#include "tour/ring.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "som/trainer.h"

namespace cellular {
namespace {

// With fewer, cities have to share neurons, and the order among those is a guess.
constexpr int kNeuronsForAPlace = 2;
static_assert(kNeuronsForAPlace * kMaxCities <= 1 << kIndexBits);
// For each point that a round draws. With fewer, many pulls meet at a neuron and average out; the
// noise of single ones is what lets the ring find a better order.
constexpr int kNeuronsForADraw = 8;
// The ring's first size is below twice this.
constexpr int kFewestNeurons = 16;
// At each size the radius falls from twice this, so doubling the ring leaves it as stiff as it was.
constexpr float kGrowthRadius = 4;
constexpr float kGrowthRate = 0.5F;

int draws_for(const Network& ring) { return ceil_div(ring.count(), kNeuronsForADraw); }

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
Network grow(Workspace& workspace, const Atlas& atlas, const TourOptions& options) {
  const int count = kNeuronsForAPlace * atlas.count();
  int halvings = 0;
  while (count >> (halvings + 1) >= kFewestNeurons) ++halvings;
  const SomSchedule schedule{kGrowthRate, kGrowthRate, 2 * kGrowthRadius, kGrowthRadius,
                             options.effort.growth_rounds};
  Network ring = first_ring(workspace, atlas.extent);
  for (; halvings > 0; --halvings) {
    ring = stretched(workspace, ring, count >> halvings);
    Trainer(workspace, ring, options.matrix, atlas.extent, options.seed + halvings)
        .train_online(atlas.data, draws_for(ring), schedule);
  }
  return stretched(workspace, ring, count);
}

// Places that share a neuron go by how far along the ring's direction they lie.
std::vector<int> read_order(Workspace& workspace, const Atlas& atlas, const Network& ring,
                            const BufferedCells& cells) {
  Executor& executor = workspace.executor();
  auto* const found = workspace.array<int32_t>(atlas.count());
  executor.launch(PartitionPoints{atlas.data, cells.with_range(BufferedCells::kAnyRange), found},
                  grid_of(atlas.data.lattice()));
  std::vector<int32_t> nearest(atlas.count());
  std::vector<Point> neurons(ring.count());
  executor.copy(nearest.data(), found, nearest.size());
  executor.copy(neurons.data(), ring.neurons, neurons.size());

  const auto key = [&](int place) {
    const Point before = neurons[(nearest[place] + ring.count() - 1) % ring.count()];
    const Point after = neurons[(nearest[place] + 1) % ring.count()];
    const Point at = atlas.points[place];
    return std::tuple(nearest[place],
                      int64_t{after.x - before.x} * at.x + int64_t{after.y - before.y} * at.y,
                      place);
  };
  std::vector<int> order(atlas.count());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
  return order;
}

}  // namespace

std::vector<int> order_by_ring(Workspace& workspace, const Atlas& atlas,
                               const TourOptions& options) {
  const Network ring = grow(workspace, atlas, options);
  Trainer trainer(workspace, ring, options.matrix, atlas.extent, options.seed);
  trainer.train_online(atlas.data, draws_for(ring), options.effort.online);
  trainer.train_batch(atlas.data, options.effort.batch);
  return read_order(workspace, atlas, ring, trainer.refresh());
}

}  // namespace cellular
