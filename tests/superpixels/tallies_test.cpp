#include <gtest/gtest.h>

#include "superpixels/clusters.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

TEST(Tallies, TalliesEachNeuronsPixels) {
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
    auto* const tallies = workspace.array<PixelTally>(kNeurons);
    const Samples samples{upload(workspace, colour), upload(workspace, weights)};
    executor->launch(TallyWinners{samples, upload(workspace, winners), kNeurons, tallies}, {});
    const std::vector<PixelTally> found = download(*executor, tallies, kNeurons);
    for (int i = 0; i < kNeurons; ++i)
      EXPECT_EQ(fields(found[i].moments()), fields(expected[i])) << name;
  }
}

TEST(Tallies, HoldThePositionsOfALargePiece) {
  constexpr Size kSize{kMaxImageSide, 9};
  const auto executor = host_executor();
  Workspace workspace(*executor);
  auto* const tally = workspace.array<PixelTally>(1);
  const Samples samples{upload(workspace, noise<uint8_t>(kSize, kChannels, 1)),
                        upload(workspace, Pixels<uint16_t>(kSize.width, kSize.height))};
  const auto winners = upload(workspace, Pixels<int16_t>(kSize.width, kSize.height));
  executor->launch(TallyWinners{samples, winners, 1, tally}, {});
  const Moments sums = tally->moments();
  EXPECT_FLOAT_EQ(sums.x / sums.area, (kSize.width - 1) / 2.F);
  EXPECT_FLOAT_EQ(sums.y / sums.area, 4);
}

}  // namespace
}  // namespace cellular::testing
