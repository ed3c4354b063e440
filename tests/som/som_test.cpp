#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "matrix/topologies.h"
#include "som/trainer.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr int kSide = 64;
constexpr int kPointBits = 8;
constexpr int kExtent = kSide << kPointBits;

// Weights of `corner` in the top left quarter, and 100 elsewhere.
Pixels<uint16_t> weights_with(uint16_t corner) {
  Pixels<uint16_t> weights(kSide, kSide, 1, 100);
  for (int y = 0; y < kSide / 2; ++y) std::fill_n(&weights.at(0, y), kSide / 2, corner);
  return weights;
}

double share_in_corner(const std::vector<Point>& neurons) {
  const auto inside = [](Point at) { return at.x < kExtent / 2 && at.y < kExtent / 2; };
  return static_cast<double>(std::count_if(neurons.begin(), neurons.end(), inside)) /
         neurons.size();
}

// The mean distance from a pixel to its nearest neuron, by weight.
double quantization_error(const std::vector<Point>& neurons, const Pixels<uint16_t>& weights) {
  double error = 0;
  double mass = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      double least = kExtent;
      for (const Point at : neurons) {
        least = std::min(least, std::hypot(at.x - (x + 0.5) * kExtent / kSide,
                                           at.y - (y + 0.5) * kExtent / kSide));
      }
      error += least * weights.at(x, y);
      mass += weights.at(x, y);
    }
  }
  return error / mass;
}

class Som : public ::testing::Test {
 protected:
  Density density_of(const Pixels<uint16_t>& weights) {
    return Density::of(workspace, upload(workspace, weights));
  }
  std::vector<Point> neurons() { return download(*executor, network.neurons, network.count()); }
  std::vector<Point> lay_out(const Pixels<uint16_t>& weights) {
    executor->launch(LayOutNetwork{density_of(weights), network, kPointBits},
                     grid_of(network.lattice));
    return neurons();
  }
  PixelSource source_of(const Pixels<uint16_t>& weights, Topology topology) {
    return pixel_source(workspace, SpiralCells::make(topology, kSide, kSide, kPointBits, 200),
                        upload(workspace, weights));
  }
  Trainer trainer(Topology topology) {
    return {workspace, network, {topology}, {kExtent, kExtent}, 0};
  }
  std::vector<Point> apply(const std::vector<Pull>& pulls, const SomSchedule& schedule,
                           bool by_means) {
    executor->launch(
        ApplyPulls{network, Learning::in_round(schedule, 0), by_means, upload(workspace, pulls),
                   workspace.array<Pull>(pulls.size()), network.neurons},
        grid_of(network.lattice));
    return neurons();
  }

  std::shared_ptr<Executor> executor = host_executor();
  Workspace workspace{*executor};
  Network network = Network::grid(workspace, Topology::hexagonal, 200, kSide, kSide);
};

TEST_F(Som, DensityIsASummedAreaTable) {
  const Pixels<uint16_t> weights = noise<uint16_t>({19, 11}, 1, 1);
  const Pixels<int64_t> table = download(*executor, density_of(weights).mass);
  Pixels<int64_t> expected(20, 12);
  for (int y = 0; y < 12; ++y) {
    for (int x = 0; x < 20; ++x) {
      for (int i = 0; i < x * y; ++i) expected.at(x, y) += weights.at(i % x, i / x);
    }
  }
  EXPECT_TRUE(table == expected);
}

TEST_F(Som, ANetworkHasFewMoreNeuronsThanAskedInAnyShape) {
  for (const Size size : {Size{1, 4000}, Size{4000, 1}, Size{3, 32767}, Size{120, 68}}) {
    for (const int count : {1, 2, 440, 32000}) {
      const int made =
          Network::grid(workspace, Topology::hexagonal, count, size.width, size.height).count();
      EXPECT_GE(made, count);
      EXPECT_LE(made, count + std::sqrt(count)) << size;
    }
  }
}

TEST_F(Som, AnEvenDensityIsLaidOutAsAHexagonalGrid) {
  const std::vector<Point> laid = lay_out(weights_with(100));
  for (int i = 0; i < network.count(); ++i) {
    const int row = i / network.lattice.columns;
    EXPECT_NEAR(
        laid[i].x,
        (i % network.lattice.columns + 0.25 + row % 2 * 0.5) * kExtent / network.lattice.columns,
        1.5);
    EXPECT_NEAR(laid[i].y, (row + 0.5) * kExtent / network.lattice.rows, 1.5);
  }
}

TEST_F(Som, TheLayoutGivesAnAreaNeuronsInProportionToItsMass) {
  EXPECT_NEAR(share_in_corner(lay_out(weights_with(900))), 9.0 / 12, 0.04);
}

TEST_F(Som, LearningDrawsAnEvenGridToTheDensityWithoutFoldingIt) {
  const Pixels<uint16_t> weights = weights_with(900);
  const std::vector<Point> before = lay_out(weights_with(100));
  trainer(Topology::hexagonal)
      .train_online(source_of(weights, Topology::hexagonal), 400, {1, 0.05F, 6, 1.5F, 60});
  const std::vector<Point> after = neurons();
  EXPECT_GT(share_in_corner(after), 0.5);
  EXPECT_LT(quantization_error(after, weights), 0.95 * quantization_error(before, weights));

  for (int row = 0; row + 1 < network.lattice.rows; ++row) {
    for (int column = 0; column + 1 < network.lattice.columns; ++column) {
      const Point a = after[row * network.lattice.columns + column];
      const Point b = after[row * network.lattice.columns + column + 1];
      const Point below = after[(row + 1) * network.lattice.columns + column + row % 2];
      EXPECT_GT((b.x - a.x) * (below.y - a.y), (b.y - a.y) * (below.x - a.x))
          << column << ", " << row;
    }
  }
}

TEST_F(Som, APullMovesItsWinnerAndItsNeighboursByThePublishedLaw) {
  for (const Topology topology : kTopologies) {
    network = Network::grid(workspace, topology, 200, kSide, kSide);
    const Lattice& lattice = network.lattice;
    const std::vector<Point> before = lay_out(weights_with(100));
    std::vector<Pull> pulls(network.count());
    pulls[lattice.index_of({5, 5})] = {.x = 0, .y = 0, .weight = 1};
    const std::vector<Point> after = apply(pulls, {0.8F, 0.8F, 2.5F, 2.5F, 1}, false);
    for (const auto [column, row] : positions({lattice.columns, lattice.rows})) {
      const int steps = lattice.steps_between({5, 5}, {column, row});
      const double share = steps > 2.5 ? 0 : 0.8 * std::exp(-steps * steps / (2.5 * 2.5));
      const int i = lattice.index_of({column, row});
      EXPECT_NEAR(after[i].x, before[i].x * (1 - share), 0.51) << name_of(topology);
      EXPECT_NEAR(after[i].y, before[i].y * (1 - share), 0.51) << name_of(topology);
    }
  }
}

TEST_F(Som, ARingsNeighbourhoodWrapsRoundAndABatchPullIsItsPointsMean) {
  network = Network::ring(workspace, 7);
  const std::vector<Point> before(7, {1000, 0});
  executor->copy(network.neurons, before.data(), 7);
  std::vector<Pull> pulls(7);
  pulls[0] = {.x = 0, .y = 50 * 600, .weight = 50};
  const std::vector<Point> after = apply(pulls, {0.5F, 0.5F, 10, 10, 1}, true);
  for (int i = 0; i < 7; ++i) {
    const double share = 0.5 * std::exp(-std::pow(std::min(i, 7 - i) / 10.0, 2));
    EXPECT_NEAR(after[i].x, 1000 * (1 - share), 0.51);
    EXPECT_NEAR(after[i].y, 600 * share, 0.51);
  }
}

TEST(SomSchedule, FallsGeometricallyFromItsFirstValuesToItsLast) {
  const SomSchedule schedule{1, 0.01F, 20.5F, 1.5F, 100};
  for (int round = 0; round < schedule.rounds; ++round) {
    const Learning learning = Learning::in_round(schedule, round);
    const double radius = 20.5 * std::pow(1.5 / 20.5, round / 99.0);
    EXPECT_NEAR(learning.rate / std::pow(0.01, round / 99.0), 1, 1e-5);
    EXPECT_EQ(learning.reach, static_cast<int>(radius));
    EXPECT_NEAR(learning.profile[1], std::exp(-1 / (radius * radius)), 1e-5);
  }
}

TEST_F(Som, ABatchRoundWithNoNeighbourhoodIsAStepOfKMeans) {
  const Pixels<uint16_t> weights = weights_with(900);
  for (const Topology topology : kTopologies) {
    const std::vector<Point> before = lay_out(weights);
    std::vector<std::array<double, 3>> sums(before.size());
    for (const auto [x, y] : positions({kSide, kSide})) {
      const Point at{(2 * x + 1) * kExtent / kSide / 2, (2 * y + 1) * kExtent / kSide / 2};
      const auto nearest = std::ranges::min_element(before, {}, [&](Point neuron) {
        return (neuron.x - at.x) * (neuron.x - at.x) + (neuron.y - at.y) * (neuron.y - at.y);
      });
      auto& [sum_x, sum_y, mass] = sums[nearest - before.begin()];
      sum_x += at.x * weights.at(x, y);
      sum_y += at.y * weights.at(x, y);
      mass += weights.at(x, y);
    }
    trainer(topology).train_batch(source_of(weights, topology).data, {.rounds = 1});
    const std::vector<Point> after = neurons();
    for (size_t i = 0; i < after.size(); ++i) {
      EXPECT_NEAR(after[i].x, sums[i][0] / sums[i][2], 0.51) << name_of(topology);
      EXPECT_NEAR(after[i].y, sums[i][1] / sums[i][2], 0.51) << name_of(topology);
    }
  }
}

// A neuron in the middle of each pixel counts how often that pixel is drawn.
TEST_F(Som, CellsAreActivatedByTheirDensityAndDrawByTheirWheels) {
  constexpr int kDraws = 3000;
  constexpr int kRounds = 400;
  const Pixels<uint16_t> density = weights_with(500);
  Pixels<uint16_t> chances(kSide, kSide);
  for (const auto [x, y] : positions({kSide, kSide})) chances.at(x, y) = x % 2 == 0 ? 3 : 1;
  for (const Topology topology : kTopologies) {
    network = Network::grid(workspace, Topology::quad, kSide * kSide, kSide, kSide);
    lay_out(weights_with(100));
    const auto cells = SpiralCells::make(topology, kSide, kSide, kPointBits, 300);
    const PixelSource source =
        pixel_source(workspace, cells, upload(workspace, density), upload(workspace, chances));
    Pull* const pulls = upload(workspace, std::vector<Pull>(network.count()));
    const BufferedCells neurons = trainer(topology).refresh();
    for (int round = 0; round < kRounds; ++round) {
      executor->launch(DrawAndCompete<PixelSource>{source, neurons, kDraws, 0, round, pulls},
                       grid_of(source.lattice()));
    }
    const std::vector<Pull> drawn = download(*executor, pulls, network.count());
    const auto cell_at = [&](int x, int y) {
      return cells.matrix.lattice.index_of(
          cells.matrix.cell_of({cells.middle_of(x), cells.middle_of(y)}));
    };
    std::vector<double> activity(cells.matrix.lattice.count());
    std::vector<double> wheel(activity.size());
    double total = 0;
    for (const auto [x, y] : positions({kSide, kSide})) {
      activity[cell_at(x, y)] += density.at(x, y);
      wheel[cell_at(x, y)] += chances.at(x, y);
      total += density.at(x, y);
    }
    for (const auto [x, y] : positions({kSide, kSide})) {
      const double due = kDraws * kRounds * activity[cell_at(x, y)] / total * chances.at(x, y) /
                         wheel[cell_at(x, y)];
      ASSERT_NEAR(drawn[y * kSide + x].weight, due, 5 * std::sqrt(due)) << name_of(topology);
    }
  }
}

}  // namespace
}  // namespace cellular::testing
