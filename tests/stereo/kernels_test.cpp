// Each of stereo's own kernels against its definition.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "stereo/energies.h"
#include "stereo/features.h"
#include "stereo/finishing.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{83, 14};

Pixels<int16_t> random_disparities(int layers, int lowest, int count) {
  const Pixels<uint16_t> random = noise<uint16_t>(kSize, layers, count);
  Pixels<int16_t> disparities(kSize.width, kSize.height, layers);
  for (size_t i = 0; i < random.values.size(); ++i) {
    disparities.values[i] = static_cast<int16_t>(lowest + random.values[i] % count);
  }
  return disparities;
}

Pixels<uint8_t> faint_colours(int channels) {
  Pixels<uint8_t> colour = noise<uint8_t>(kSize, channels, 3);
  for (uint8_t& value : colour.values) value /= 4;
  return colour;
}

int colour_step(const Pixels<uint8_t>& colour, int x, int y, int dx, int dy) {
  int step = 0;
  for (int c = 0; c < 3; ++c)
    step = std::max(step, std::abs(colour.at(x, y, c) - colour.clamped(x + dx, y + dy, c)));
  return std::min(step / 4, 15);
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
  executor->launch(DescribeViews{features, 2, {}}, {width, height, 2});
  const CellSearch search{workspace.plane<int16_t>(width, height),
                          workspace.plane<int16_t>(width, height),
                          features.caps,
                          -6,
                          11,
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

TEST(StereoKernels, OccludedRunsTakeTheSmallerOfTheirEnds) {
  const Pixels<int16_t> before = random_disparities(2, -3, 8);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const Plane<int16_t> disparity = upload(workspace, before);
  const Plane<uint8_t> consistent = workspace.plane<uint8_t>(kSize.width, kSize.height);
  executor->launch(CrossCheck{disparity, consistent, 1}, {kSize.width, kSize.height});
  executor->launch(FillOcclusions{disparity, consistent},
                   {ceil_div(kSize.width, FillOcclusions::kSpan), kSize.height});

  const auto passes = [&](int x, int y) {
    const int match = x - before.at(x, y);
    return match >= 0 && match < kSize.width &&
           std::abs(before.at(match, y, 1) - before.at(x, y)) <= 1;
  };
  const Pixels<uint8_t> mask = download(*executor, consistent);
  const Pixels<int16_t> after = download(*executor, disparity);
  for (const auto [x, y] : positions(kSize)) {
    ASSERT_EQ(mask.at(x, y) == Agreement::kPasses, passes(x, y));
    int background = INT16_MAX;
    int leeway = 1;
    for (const int step : {-1, 1}) {
      int end = x;
      while (end >= 0 && end < kSize.width && !passes(end, y)) end += step;
      if (end >= 0 && end < kSize.width) {
        background = std::min<int>(background, before.at(end, y));
      } else {
        leeway = 0;
      }
    }
    ASSERT_EQ(after.at(x, y),
              std::abs(background - before.at(x, y)) > leeway ? background : before.at(x, y));
  }
}

TEST(StereoKernels, TheWeightedMedianEqualsSortingAtAnySpread) {
  const Pixels<uint8_t> colour = faint_colours(3);
  const auto weight_of = [](int step) { return std::max(10 - step, 0); };
  for (const int spread : {1, 3, 255, 256, 1024}) {
    const Pixels<int16_t> before = random_disparities(1, -500, spread);
    const auto executor = host_executor();
    Workspace workspace(*executor);
    const Plane<int16_t> to = workspace.plane<int16_t>(kSize.width, kSize.height);
    executor->launch(WeightedMedian{upload(workspace, before), to, upload(workspace, colour), 3,
                                    ByteTable::of(weight_of)},
                     {kSize.width, kSize.height});
    const Pixels<int16_t> after = download(*executor, to);
    for (const auto [x, y] : positions(kSize)) {
      std::vector<int> votes;
      for (const auto [i, j] : positions({5, 5})) {
        votes.insert(votes.end(), weight_of(colour_step(colour, x, y, 3 * i - 6, 3 * j - 6)),
                     before.clamped(x + 3 * i - 6, y + 3 * j - 6));
      }
      std::sort(votes.begin(), votes.end());
      ASSERT_EQ(after.at(x, y), votes[(votes.size() - 1) / 2]) << spread;
    }
  }
}

TEST(StereoKernels, AFailingPixelTakesTheMedianOfThePassingOnesThatCouldBeHidden) {
  const Pixels<int16_t> before = random_disparities(2, -3, 12);
  const Pixels<uint8_t> colour = faint_colours(3);
  Pixels<uint8_t> agreement = noise<uint8_t>(kSize, 2, 5);
  for (uint8_t& value : agreement.values)
    value = std::array{Agreement::kFails, Agreement::kNearly, Agreement::kPasses}[value % 3];
  const auto executor = host_executor();
  Workspace workspace(*executor);
  VoteOnOcclusions vote{upload(workspace, before),
                        upload(workspace, agreement),
                        upload(workspace, colour),
                        {},
                        {},
                        1,
                        1};
  std::fill_n(&vote.colour_weight[0], 30, 2);
  std::fill_n(&vote.place_weight[0], 15 * 15, 1);
  executor->launch(vote, {kSize.width, kSize.height});

  const Pixels<int16_t> after = download(*executor, vote.disparity);
  for (const auto [x, y] : positions(kSize)) {
    std::vector<int> votes{before.at(x, y)};
    for (const auto [i, j] : positions(kSize)) {
      if (agreement.at(x, y) != Agreement::kFails || agreement.at(i, j) != Agreement::kPasses)
        continue;
      if ((i - x) % 4 != 0 || (j - y) % 4 != 0 || std::abs(i - x) > 28) continue;
      const int match = x - before.at(i, j);
      const bool hides = match >= 0 && match < kSize.width &&
                         agreement.at(match, y, 1) != Agreement::kFails &&
                         before.at(match, y, 1) + 1 < before.at(i, j);
      int step = 0;
      for (int c = 0; c < 3; ++c)
        step = std::max(step, std::abs(colour.at(i, j, c) - colour.at(x, y, c)));
      if (!hides && step < 30) votes.insert(votes.end(), 2, before.at(i, j));
    }
    std::sort(votes.begin(), votes.end());
    ASSERT_EQ(after.at(x, y), votes[(votes.size() - 1) / 2]) << x << ',' << y;
  }
}

TEST(StereoKernels, WithoutTextureTheFractionIsTheMeanOfTheNearbyValuesWithinOne) {
  // Large enough for the moments to wrap.
  const Pixels<int16_t> whole = random_disparities(1, 2000, 3);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const Plane<int16_t> planes = workspace.plane<int16_t>(kSize.width, kSize.height, 3);
  const StereoFeatures flat{
      {}, upload(workspace, Pixels<uint8_t>(kSize.width, kSize.height, 14, 128)), {}};
  const MeasureFractions measure{
      flat, upload(workspace, whole), {}, planes.layer(1), planes.layer(2)};
  executor->launch(measure, {kSize.width, kSize.height});
  executor->launch(PoolFractions{measure.whole, measure.weight, measure.moment, planes},
                   {kSize.width, kSize.height});
  const Pixels<int16_t> sixteenths = download(*executor, planes);
  for (const auto [x, y] : positions(kSize)) {
    double sum = 0;
    int count = 0;
    for (const auto [i, j] : positions({5, 5})) {
      const int value = whole.clamped(x + i - 2, y + j - 2);
      if (std::abs(value - whole.at(x, y)) > 1) continue;
      sum += value;
      ++count;
    }
    ASSERT_EQ(sixteenths.at(x, y), std::lround(16 * sum / count));
  }
}

TEST(StereoKernels, SmoothingLeavesPlanesAndStepsAloneAndFlattensASpike) {
  Pixels<int16_t> surface(kSize.width, kSize.height);
  for (const auto [x, y] : positions(kSize))
    surface.at(x, y) = static_cast<int16_t>(x < 40 ? 3 * x - 5 * y : 900 - x);
  const auto smoothed = [&] {
    const auto executor = host_executor();
    Workspace workspace(*executor);
    const Plane<int16_t> to = workspace.plane<int16_t>(kSize.width, kSize.height);
    executor->launch(SmoothSurfaces{upload(workspace, surface), to, 2, 32},
                     {kSize.width, kSize.height});
    return download(*executor, to);
  };
  EXPECT_TRUE(smoothed() == surface);
  surface.at(20, 7) += 9;
  EXPECT_EQ(smoothed().at(20, 7), surface.at(20, 7) - 8);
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
