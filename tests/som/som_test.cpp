#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "som/batch.h"
#include "som/online.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr int kSide = 64;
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
    executor->launch(LayOutNetwork{density_of(weights), network}, {network.columns, network.rows});
    return neurons();
  }
  std::vector<Point> train(const Pixels<uint16_t>& weights, const SomSchedule& schedule) {
    const auto cells = BufferedCells::make(workspace, {kExtent, kExtent}, network.count());
    train_online(workspace, network, density_of(weights), cells, schedule, 0);
    return neurons();
  }

  const SomSchedule long_schedule{60, {.rate = 1, .radius = 6}, {.rate = 0.05F, .radius = 1.5F}};
  std::shared_ptr<Executor> executor = host_executor();
  Workspace workspace{*executor};
  Network network = Network::make(workspace, 200, kSide, kSide);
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
      const int made = Network::make(workspace, count, size.width, size.height).count();
      EXPECT_GE(made, count);
      EXPECT_LE(made, count + std::sqrt(count)) << size;
    }
  }
}

TEST_F(Som, AnEvenDensityIsLaidOutAsAHexagonalGrid) {
  const std::vector<Point> laid = lay_out(weights_with(100));
  for (int i = 0; i < network.count(); ++i) {
    const int row = i / network.columns;
    EXPECT_NEAR(laid[i].x, (i % network.columns + 0.25 + row % 2 * 0.5) * kExtent / network.columns,
                1.5);
    EXPECT_NEAR(laid[i].y, (row + 0.5) * kExtent / network.rows, 1.5);
  }
}

TEST_F(Som, TheLayoutGivesAnAreaNeuronsInProportionToItsMass) {
  EXPECT_NEAR(share_in_corner(lay_out(weights_with(900))), 9.0 / 12, 0.04);
}

TEST_F(Som, LearningDrawsAnEvenGridToTheDensityWithoutFoldingIt) {
  const Pixels<uint16_t> weights = weights_with(900);
  const std::vector<Point> before = lay_out(weights_with(100));
  const std::vector<Point> after = train(weights, long_schedule);
  EXPECT_GT(share_in_corner(after), 0.5);
  EXPECT_LT(quantization_error(after, weights), 0.95 * quantization_error(before, weights));

  for (int row = 0; row + 1 < network.rows; ++row) {
    for (int column = 0; column + 1 < network.columns; ++column) {
      const Point a = after[row * network.columns + column];
      const Point b = after[row * network.columns + column + 1];
      const Point below = after[(row + 1) * network.columns + column + row % 2];
      EXPECT_GT((b.x - a.x) * (below.y - a.y), (b.y - a.y) * (below.x - a.x))
          << column << ", " << row;
    }
  }
}

TEST_F(Som, APullMovesItsWinnerAndLessSoItsSixNeighbours) {
  const std::vector<Point> before = lay_out(weights_with(100));
  const int winner = 5 * network.columns + 5;
  std::vector<Pull> pulls(network.count());
  pulls[winner] = {.x = 0, .y = 0, .count = 1};
  executor->launch(ApplyPulls{network,
                              {.rate = 1, .radius = 2},
                              upload(workspace, pulls),
                              workspace.array<Pull>(pulls.size())},
                   {network.columns, network.rows});
  const std::vector<Point> after = neurons();
  for (int i = 0; i < network.count(); ++i) {
    const double steps =
        std::hypot(before[i].x - before[winner].x, before[i].y - before[winner].y) *
        network.columns / kExtent;
    const double weight = steps < 0.5 ? 1 : steps < 1.4 ? 0.75 : 0;
    EXPECT_NEAR(after[i].x, before[i].x / (1 + weight), 1) << i;
    EXPECT_NEAR(after[i].y, before[i].y / (1 + weight), 1) << i;
  }
}

TEST(BatchSom, TalliesEachNeuronsPixels) {
  constexpr Size kSize{37, 21};
  constexpr int kNeurons = 6;
  const Pixels<uint8_t> colour = noise<uint8_t>(kSize, kChannels, 1);
  const Pixels<uint16_t> weights(kSize.width, kSize.height, 1, 700);
  const Pixels<uint8_t> draws = noise<uint8_t>(kSize, 1, 2);
  Pixels<int16_t> winners(kSize.width, kSize.height);
  std::vector<Moments> expected(kNeurons);
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = 0; x < kSize.width; ++x) {
      // Some pixels have no winner, and the last neuron has no pixels.
      winners.at(x, y) = static_cast<int16_t>(draws.at(x, y) % kNeurons - 1);
      Moments pixel{1, 700, static_cast<float>(x), static_cast<float>(y)};
      for (int c = 0; c < kChannels; ++c) {
        pixel.colour[c] = colour.at(x, y, c);
        pixel.squares[c] = pixel.colour[c] * pixel.colour[c];
      }
      if (winners.at(x, y) != kNoLabel) expected[winners.at(x, y)] += pixel;
    }
  }
  const auto fields = [](const Moments& m) {
    return std::vector{m.area,      m.mass,      m.x,          m.y,          m.colour[0],
                       m.colour[1], m.colour[2], m.squares[0], m.squares[1], m.squares[2]};
  };
  for (const auto& [name, executor] : every_lane_layer()) {
    Workspace workspace(*executor);
    auto* const tallies = workspace.array<Tally>(kNeurons);
    const Samples samples{upload(workspace, colour), upload(workspace, weights)};
    executor->launch(TallyWinners{samples, upload(workspace, winners), kNeurons, tallies}, {});
    const std::vector<Tally> found = download(*executor, tallies, kNeurons);
    for (int i = 0; i < kNeurons; ++i)
      EXPECT_EQ(fields(found[i].moments()), fields(expected[i])) << name;
  }
}

}  // namespace
}  // namespace cellular::testing
