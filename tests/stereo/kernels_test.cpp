// Each of stereo's own kernels against its definition.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "stereo/delivery.h"
#include "stereo/matching.h"
#include "stereo/refinement.h"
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
    census += (left(i - 2, j - 2) < left(0, 0)) != (right(i - 2, j - 2) < right(0, 0)) ? 1 : 0;
  }
  int colours = 0;
  for (int c = 0; c < 3; ++c) colours += std::abs(left(0, 0, c) - right(0, 0, c));
  const int gradients = std::abs((left(1, 0) - left(-1, 0)) - (right(1, 0) - right(-1, 0)));
  return MatchCost::kCensus * census + std::min(colours / 4, MatchCost::kColourCap) +
         std::min(gradients, MatchCost::kGradientCap);
}

TEST(StereoKernels, WithoutSmoothnessEachPixelTakesItsCheapestMatch) {
  const Pixels<uint8_t> colour = faint_colours(8);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const auto [width, height] = kSize;
  const StereoFeatures features{upload(workspace, colour),
                                workspace.plane<uint8_t>(width, height, 8),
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
                          {0, 0, Moves::of(Move{Operator::message}), {}, {}}};
  executor->launch(ImproveDisparities{search, features.colour, features.texture},
                   search.round.cells.cover(width, height, 1));

  const Pixels<int16_t> labels = download(*executor, search.to);
  for (const auto [x, y] : positions(kSize)) {
    if (x % ShiftedCells::kPitch == ShiftedCells::kSide) continue;
    int best = -6;
    for (int d = -5; d <= 11; ++d)
      best = match_cost(colour, x, y, d) < match_cost(colour, x, y, best) ? d : best;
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
    ASSERT_EQ(mask.at(x, y), passes(x, y) ? 255 : 0);
    int background = INT16_MAX;
    for (const int step : {-1, 1}) {
      int end = x;
      while (end >= 0 && end < kSize.width && !passes(end, y)) end += step;
      if (end >= 0 && end < kSize.width) background = std::min<int>(background, before.at(end, y));
    }
    ASSERT_EQ(after.at(x, y),
              std::abs(background - before.at(x, y)) > 1 ? background : before.at(x, y));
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

TEST(StereoKernels, TheFractionIsTheMeanOfTheNearbyValuesWithinOne) {
  const Pixels<int16_t> whole = random_disparities(1, -2, 5);
  const auto executor = host_executor();
  Workspace workspace(*executor);
  DeliverDisparities delivery{};
  delivery.whole = upload(workspace, whole);
  delivery.sixteenths = workspace.plane<int16_t>(kSize.width, kSize.height);
  executor->launch(delivery, {kSize.width, kSize.height});
  const Pixels<int16_t> sixteenths = download(*executor, delivery.sixteenths);
  for (const auto [x, y] : positions(kSize)) {
    double sum = 0;
    for (const auto [i, j] : positions({5, 5})) {
      const int value = whole.clamped(x + i - 2, y + j - 2);
      sum += std::abs(value - whole.at(x, y)) <= 1 ? value : whole.at(x, y);
    }
    ASSERT_EQ(sixteenths.at(x, y), std::lround(16 * sum / 25));
  }
}

}  // namespace
}  // namespace cellular::testing
