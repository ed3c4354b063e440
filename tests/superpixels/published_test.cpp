// The published model's kernels, each against its definition.
#include "superpixels/published.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cellular/superpixels.h"
#include "matrix/topologies.h"
#include "superpixels/features.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{61, 37};
constexpr int kBits = 6;

TEST(PublishedSuperpixels, TheReferenceHasTheThesissParameters) {
  const SuperpixelEffort effort = SuperpixelEffort::of(Preset::reference);
  EXPECT_EQ(effort.model, SuperpixelModel::published);
  EXPECT_EQ(effort.online, (SomSchedule{1, 0.01F, 20, 0.5F, 100}));
  EXPECT_EQ(effort.batch, (SomSchedule{1, 0.1F, 1.5F, 0.5F, 5}));
}

TEST(PublishedSuperpixels, EachPixelGoesToTheNearestOfAllNeuronsByEquation44) {
  constexpr int kNeurons = 40;
  constexpr CompositeWeights kWeights{0.004F, 1.F / 3 / 255, 0.1F / 255};
  const Pixels<uint8_t> rgb = noise<uint8_t>(kSize, 3, 1);
  Pixels<uint16_t> weights = noise<uint16_t>(kSize, 1, 2);
  for (uint16_t& weight : weights.values) weight %= kGreatestWeight;
  std::mt19937 random(1);
  std::vector<Point> at, red_green, blue_density;
  for (int i = 0; i < kNeurons; ++i) {
    const auto draw = [&](int limit, int bits) {
      return static_cast<int>(random() % (limit << bits));
    };
    at.push_back({draw(kSize.width, kBits), draw(kSize.height, kBits)});
    red_green.push_back({draw(255, kAttributeBits), draw(255, kAttributeBits)});
    blue_density.push_back({draw(255, kAttributeBits), draw(255, kAttributeBits)});
  }
  const auto distance = [&](int i, Position p) {
    const auto level = [](int value) { return std::ldexp(value, -kAttributeBits); };
    return kWeights.space * std::hypot(std::ldexp(at[i].x, -kBits) - p.x - 0.5,
                                       std::ldexp(at[i].y, -kBits) - p.y - 0.5) +
           kWeights.colour * std::hypot(level(red_green[i].x) - rgb.at(p.x, p.y, 0),
                                        level(red_green[i].y) - rgb.at(p.x, p.y, 1),
                                        level(blue_density[i].x) - rgb.at(p.x, p.y, 2)) +
           kWeights.density *
               std::abs(level(blue_density[i].y) - 255.0 * weights.at(p.x, p.y) / kGreatestWeight);
  };

  for (const Topology topology : kTopologies) {
    const auto executor = host_executor();
    Workspace workspace(*executor);
    const auto pixels = SpiralCells::make(topology, kSize.width, kSize.height, kBits, kNeurons);
    const auto cells = BufferedCells::make(workspace, {topology}, pixels.extent(), kNeurons);
    const Attributes<Point> neurons{
        {upload(workspace, at), upload(workspace, red_green), upload(workspace, blue_density)}};
    const auto winners = workspace.plane<int16_t>(kSize.width, kSize.height);
    const PixelData data{pixels, upload(workspace, weights)};
    executor->launch(RefreshCells{neurons[0], kNeurons, cells}, {});
    executor->launch(
        PartitionPixels{data, upload(workspace, rgb), cells, neurons, kWeights, {}, winners},
        grid_of(winners));
    for (const Position p : positions(kSize)) {
      for (int i = 0; i < kNeurons; ++i)
        ASSERT_LE(distance(winners.row(p.y)[p.x], p), distance(i, p) + 1e-5) << name_of(topology);
    }
  }
}

TEST(PublishedSuperpixels, ANeuronOnAnEdgeStepsOffItAndTakesThatColour) {
  Pixels<uint8_t> image(kSize.width, kSize.height, 3, 20);
  for (int y = 0; y < kSize.height; ++y) std::fill_n(&image.at(0, y), 3 * 30, 180);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const Plane<uint8_t> rgb = upload(workspace, image);
  const auto gradient = workspace.plane<uint8_t>(kSize.width, kSize.height);
  executor->launch(FindGradient{rgb, gradient}, grid_of(gradient));
  for (const auto [x, y] : positions(kSize))
    ASSERT_EQ(gradient.row(y)[x], x == 29 || x == 30 ? (180 - 20) / 2 : 0);

  const auto pixels = SpiralCells::make(Topology::rhombus, kSize.width, kSize.height, kBits, 9);
  const std::vector<Point> at{{29 << kBits, 9 << kBits}, {30 << kBits, 9 << kBits}};
  const Attributes<Point> neurons{
      {upload(workspace, at), workspace.array<Point>(2), workspace.array<Point>(2)}};
  const PixelData data{pixels, upload(workspace, Pixels<uint16_t>(kSize.width, kSize.height))};
  executor->launch(ProjectOffEdges{data, rgb, gradient, 3, neurons}, {2});
  for (const auto [i, column, tone] : {std::array{0, 28, 180}, std::array{1, 31, 20}}) {
    EXPECT_EQ(neurons[0][i].x >> kBits, column);
    EXPECT_EQ(neurons[0][i].y >> kBits, 9);
    EXPECT_EQ(neurons[1][i].x, tone << kAttributeBits);
  }
}

}  // namespace
}  // namespace cellular::testing
