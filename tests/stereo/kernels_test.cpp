// The kernels that compare stereo's views, against their definitions.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "stereo/energies.h"
#include "stereo/features.h"
#include "stereo/sparse_matches.h"
#include "support/bench.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{83, 14};

Pixels<uint8_t> faint_colours(int channels) {
  Pixels<uint8_t> colour = noise<uint8_t>(kSize, channels, 3);
  for (uint8_t& value : colour.values) value /= 4;
  return colour;
}

// With a window of 5.
int match_cost(const Pixels<uint8_t>& colour, int x, int y, int disparity) {
  const int match = x - disparity;
  if (match < 0 || match >= colour.width) return MatchCost::kOutside;
  const auto left = [&](int dx, int dy, int c = 3) { return colour.clamped(x + dx, y + dy, c); };
  const auto right = [&](int dx, int dy, int c = 3) {
    return colour.clamped(match + dx, y + dy, 4 + c);
  };
  int census = 0;
  for (const auto [i, j] : positions({5, 5})) {
    if (std::abs(left(i - 2, j - 2) - left(0, 0)) > DescribeViews::kLikeLevels) continue;
    census += (left(i - 2, j - 2) < left(0, 0)) != (right(i - 2, j - 2) < right(0, 0)) ? 1 : 0;
  }
  int colours = 0;
  for (int c = 0; c < 3; ++c) colours += std::abs(left(0, 0, c) - right(0, 0, c));
  const int gradients = std::abs((left(1, 0) - left(-1, 0)) - (right(1, 0) - right(-1, 0)));
  return MatchCost::kCensus * census +
         std::clamp((colours - MatchCost::kColourSlack) / 4, 0, MatchCost::kColourCap) +
         MatchCost::kGradient * std::min(gradients, MatchCost::kGradientCap);
}

TEST(StereoKernels, WithoutSmoothnessEachPixelTakesItsCheapestMatch) {
  const Pixels<uint8_t> colour = faint_colours(8);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const auto [width, height] = kSize;
  const StereoFeatures features{
      upload(workspace, colour),
      workspace.plane<uint8_t>(width, height, 2 * StereoFeatures::kTextureLayers),
      workspace.plane<uint8_t>(width, height, 4)};
  executor->launch(DescribeViews{features, 2, {}, {}, {}}, {width, height, 2});
  const CellSearch search{workspace.plane<int16_t>(width, height),
                          workspace.plane<int16_t>(width, height),
                          features.caps,
                          -6,
                          11,
                          1,
                          1,
                          CellSearch::ramp_of(1),
                          true,
                          true,
                          {0, 0, 0, Moves::of(Move{Operator::message}), {}, {}}};
  executor->launch(ImproveCells<RobustStereo>{{features, 1, {-6, 11}}, search},
                   search.round.cells.cover(width, height, 1));

  const Pixels<int16_t> labels = download(*executor, search.to);
  const Labelling<int16_t> winners{search.to, -6, 11, 0, nullptr};
  executor->launch(
      StartLabels<RobustStereo>{{features, 1, {-6, 11}}, winners, Start::winner_takes_all},
      {width, height});
  const Pixels<int16_t> start = download(*executor, search.to);
  for (const auto [x, y] : positions(kSize)) {
    int best = -6;
    for (int d = -5; d <= 11; ++d)
      best = match_cost(colour, x, y, d) < match_cost(colour, x, y, best) ? d : best;
    ASSERT_EQ(start.at(x, y), best) << x << ',' << y;
    if (x % (kLanes + 1) == kLanes) continue;  // A frontier.
    ASSERT_EQ(labels.at(x, y), best) << x << ',' << y;
  }
}

// For tiles of 3 by 8 pixels, and disparities from 2 to 45.
int sparse_match(const Pixels<uint8_t>& colour, const Pixels<int16_t>& labels, Position tile) {
  using Find = FindSparseMatches;
  const int x = std::min(3 * tile.x + 1, labels.width - 1);
  // The least cost from `low` to `high`, and minus the highest disparity that has it.
  const auto best = [&](int low, int high) {
    std::pair least{255, 0};
    for (int d = std::max(low, x + 1 - labels.width); d <= std::min(high, x); ++d) {
      int total = 0;
      for (const int dy : {1, 3, 5, 7})
        total += match_cost(colour, x, std::min(8 * tile.y + dy, labels.height - 1), d);
      least = std::min(least, {total, -d});
    }
    return least;
  };
  const int own = labels.clamped(x, 8 * tile.y + 5);
  if (x < own) return SparseMatches::kNone;
  const int present = best(own - 2, own + 2).first;
  const int least = best(2, 45).first;
  const int winner = -best(2, 45).second;
  const int rival = std::min(best(2, winner - 3), best(winner + 3, 45)).first;
  const bool is_disputed = abs(labels.clamped(x - own, 8 * tile.y + 5, 1) - own) > 4;
  const bool saves = (present >= Find::kPoorCost || is_disputed) &&
                     present - least >= Find::kLeastSaving && least < 0.7 * present;
  return (saves || (is_disputed && abs(winner - own) <= 2)) && rival - least >= Find::kLeastLead
             ? winner
             : SparseMatches::kNone;
}

TEST(StereoKernels, ATileThatMatchesPoorlyOrIsDisputedFindsItsClearWinner) {
  constexpr Size kViews{101, 43};
  constexpr Size kTiles{34, 6};
  const auto texture = uniform<uint8_t>({160, kViews.height}, 4, 0, 60, 4);
  const auto colour = computed<uint8_t>(kViews, 8, [&](int x, int y, int layer) {
    return texture.at(x + layer / 4 * (y < 20 ? 37 : 6), y, layer % 4) +
           random_bits(5, layer, x, y) % (1 + y % 20);
  });
  const auto labels = uniform<int16_t>(kViews, 2, 0, 11, 6);
  const auto expected = computed<int16_t>(kTiles, 1, [&](int x, int y, int) {
    return sparse_match(colour, labels, {x, y});
  });
  ASSERT_GT(std::ranges::count(expected.values, 37), 10);
  for (Bench& on : benches()) {
    const StereoFeatures features{on.plane(colour), on.blank<uint8_t>(kViews, 14),
                                  on.blank<uint8_t>(kViews, 4)};
    const SparseMatches tiles{3, 2, on.plane(labels), on.blank<int16_t>(kTiles)};
    on.launch(DescribeViews{features, 2, {}, {}, {}}, kViews, 2);
    on.launch(FindSparseMatches{tiles, features, {2, 45}, 2}, kTiles);
    EXPECT_TRUE(on.holds(tiles.found, expected));
  }
}

TEST(StereoKernels, AWinnerWithANeighbourIsPlantedInBothViews) {
  constexpr Size kTiles{28, 2};
  const auto found = computed<int16_t>(kTiles, 1, [](int x, int y, int) {
    const int draw = static_cast<int>(random_bits(7, 0, x, y) % 20);
    return draw < 14 ? draw : SparseMatches::kNone;
  });
  Pixels<int16_t> expected(kSize.width, kSize.height, 2, 99);
  for (const auto [x, y] : positions(kTiles)) {
    const int d = found.at(x, y);
    const auto agrees = [&, x = x](Position at) {
      return abs(at.x - x) <= 1 && abs(found.at(at.x, at.y) - d) <= 1;
    };
    if (d == SparseMatches::kNone || std::ranges::count_if(positions(kTiles), agrees) < 2) continue;
    for (const auto [i, j] : positions(kSize)) {
      for (const int view : {0, 1}) {
        if ((i + view * d) / 3 == x && j / 8 == y)
          expected.at(i, j, view) = static_cast<int16_t>(d);
      }
    }
  }
  for (Bench& on : benches()) {
    const SparseMatches tiles{3, 2, on.plane(Pixels<int16_t>(kSize.width, kSize.height, 2, 99)),
                              on.plane(found)};
    on.launch(PlantSparseMatches{tiles}, {kTiles.height, 1}, 2);
    EXPECT_TRUE(on.holds(tiles.labels, expected));
  }
}

TEST(StereoKernels, AProbeFindsItsPatchAtAnyExposureOrNothing) {
  constexpr Size kViews{150, 40};
  constexpr int kShift = 13;
  Pixels<uint8_t> colour = noise<uint8_t>(kViews, 8, 1);
  for (const auto [x, y] : positions({kViews.width - kShift, kViews.height}))
    colour.at(x, y, 7) = y < 20 ? 0 : colour.at(x + kShift, y, 3) / 3;
  for (const auto& [name, executor] : every_lane_layer()) {
    Workspace workspace(*executor);
    auto* const probes = workspace.array<Probe>(Probe::kAcross * Probe::kDown);
    executor->launch(MatchProbes{{upload(workspace, colour), {}, {}}, probes},
                     {Probe::kAcross, Probe::kDown});
    for (const Probe& probe : download(*executor, probes, Probe::kAcross * Probe::kDown)) {
      if (probe.y > 20 && probe.x > kShift) {
        EXPECT_EQ(probe.match, probe.x - kShift) << name;
      } else if (probe.y + Probe::kSide < 20 || probe.x == 0) {
        EXPECT_EQ(probe.match, Probe::kNoMatch) << name;
      }
    }
  }
}

TEST(StereoKernels, TheDarkerViewsTonesAreRaisedToTheOthers) {
  Pixels<uint8_t> colour = noise<uint8_t>({190, 60}, 8, 1);
  for (const auto [x, y] : positions({190, 60})) {
    // Red is darker on the left, green on the right, and blue hardly differs.
    colour.at(x, y, 0) = colour.at(x, y, 4) / 2;
    colour.at(x, y, 5) = static_cast<uint8_t>(255 * std::pow(colour.at(x, y, 1) / 255.0, 1.3));
    colour.at(x, y, 6) = std::max(colour.at(x, y, 2) - 3, 0);
    colour.at(x, y, 7) = colour.at(x, y, 3);
  }
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const StereoFeatures features{upload(workspace, colour), {}, {}};
  auto* const curves = workspace.array<ToneCurve>(6);
  auto* const probes = workspace.array<Probe>(Probe::kAcross * Probe::kDown);
  executor->launch(MatchProbes{features, probes}, {Probe::kAcross, Probe::kDown});
  executor->launch(FitToneCurves{features, probes, curves}, {3});
  executor->launch(ApplyToneCurves{features, curves}, {190, 60, 2});
  const Pixels<uint8_t> after = download(*executor, features.colour, 8);
  for (const auto [x, y] : positions({190, 60})) {
    ASSERT_NEAR(after.at(x, y, 0), colour.at(x, y, 4), 3);
    ASSERT_NEAR(after.at(x, y, 5), colour.at(x, y, 1), 5);
    for (const int c : {1, 2, 4, 6}) ASSERT_EQ(after.at(x, y, c), colour.at(x, y, c));
  }
}

}  // namespace
}  // namespace cellular::testing
