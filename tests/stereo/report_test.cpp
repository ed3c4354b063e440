// The range that finds itself, what lies beyond a range, and pairs that cannot be matched.
#include "stereo/pairs.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/rig.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

constexpr Size kWide{480, 150};

StereoReport report_on(const Pixels<uint8_t>& left, const Pixels<uint8_t>& right,
                       const StereoOptions& options = {}) {
  StereoMatcher matcher(options, kCpu);
  matcher.compute(left.image(), right.image(), {});
  return matcher.report();
}

// Of the square in the middle of the disc.
template <class T>
std::vector<T> middle_of(const Pixels<T>& map) {
  std::vector<T> values;
  for (const auto [x, y] : positions({40, 40}))
    values.push_back(map.at(map.width / 2 - 20 + x, map.height / 2 - 20 + y));
  return values;
}

TEST(StereoRange, IsFoundAndScoresAsTheRightOne) {
  for (const int near : {7, 90, 150}) {
    const MovingScene scene = pair_with(3, static_cast<float>(near), kWide);
    const int right_range = near / 16 * 16 + 16;
    const Pixels<float> found = disparities(scene, {});
    EXPECT_THAT(middle_of(found), ::testing::Each(::testing::FloatNear(near, 0.5)));
    EXPECT_NEAR(share_off_by_one(scene, found),
                share_off_by_one(scene, disparities(scene, {.num_disparities = right_range})),
                0.005);
    const StereoReport report = report_on(scene.first, scene.second);
    EXPECT_EQ(report.num_disparities, right_range);
    EXPECT_EQ(report.fault, StereoFault::none) << report.warning;
  }
}

TEST(StereoRange, IsFoundForThePublishedModelToo) {
  const MovingScene scene = pair_with(3, 90, kWide);
  const StereoOptions options{.effort = StereoEffort::of(Preset::fast, StereoModel::published)};
  EXPECT_THAT(middle_of(disparities(scene, options)), ::testing::Each(90));
  EXPECT_EQ(report_on(scene.first, scene.second, options).num_disparities, 96);
}

TEST(StereoRange, WhatLiesBeyondItIsInvalidAndNeverFar) {
  const MovingScene scene = pair_with(5, 90, kWide);
  const Pixels<float> too_near = disparities(scene, {.num_disparities = 64});
  EXPECT_THAT(middle_of(too_near), ::testing::Each(-1));
  EXPECT_NEAR(too_near.at(400, 20), 5, 0.5);
  EXPECT_THAT(report_on(scene.first, scene.second, {.num_disparities = 64}).warning,
              HasSubstr("above 63"));

  const StereoOptions from_30{.min_disparity = 30, .num_disparities = 70};
  const Pixels<float> too_far = disparities(scene, from_30);
  EXPECT_NEAR(too_far.at(240, 75), 90, 0.5);
  EXPECT_EQ(too_far.at(400, 20), 29);
  EXPECT_THAT(report_on(scene.first, scene.second, from_30).warning, HasSubstr("below 30"));
}

TEST(StereoRange, WhatGreyCannotHoldIsInvalidThere) {
  const MovingScene scene = pair_with(5, 280, {760, 150});
  Pixels<float> disparity(760, 150);
  Pixels<uint16_t> encoded(760, 150);
  StereoMatcher matcher({}, kCpu);
  matcher.compute(scene.first.image(), scene.second.image(),
                  {.disparity = disparity.view(), .encoded = encoded.view()});
  EXPECT_NEAR(disparity.at(380, 75), 280, 0.5);
  EXPECT_THAT(middle_of(encoded), ::testing::Each(0));
  EXPECT_NEAR(encoded.at(700, 20), 5 * 256, 64);
  EXPECT_THAT(matcher.report().warning, HasSubstr("lower the disparity scale"));
}

TEST(StereoRange, ARangeThatIsSetDecidesBetweenTheRepeatsOfAPattern) {
  MovingScene scene = pair_with(0, 0, kWide);
  const Pixels<uint8_t> tile = scene.first;
  for (const auto [x, y] : positions({3 * kWide.width, kWide.height})) {
    scene.first.at(x / 3, y, x % 3) = tile.at(x / 3 % 40, y, x % 3);
    scene.second.at(x / 3, y, x % 3) = tile.at((x / 3 + 50) % 40, y, x % 3);
  }
  EXPECT_THAT(middle_of(disparities(scene, {.min_disparity = 32, .num_disparities = 32})),
              ::testing::Each(::testing::FloatNear(50, 0.5)));
}

TEST(StereoRange, ANoisyPatternIsNotMatchedWithItsRepeats) {
  constexpr Size kSize{640, 240};
  MovingScene scene = pair_with(0, 0, kSize);
  const Pixels<uint8_t> tile = scene.first;
  const std::array grain{noise<uint8_t>(kSize, 3, 1), noise<uint8_t>(kSize, 3, 2)};
  for (const auto [x, y] : positions(kSize)) {
    for (int c = 0; c < 3; ++c) {
      scene.first.at(x, y, c) = tile.at(x % 70, y, c) * 9 / 10 + grain[0].at(x, y, c) / 32;
      scene.second.at(x, y, c) = tile.at((x + 20) % 70, y, c) * 9 / 10 + grain[1].at(x, y, c) / 32;
    }
  }
  for (const int range : {0, 48}) {
    const Pixels<float> found = disparities(scene, {.num_disparities = range});
    EXPECT_GT(std::ranges::count_if(found.values, [](float d) { return abs(d - 20) < 1; }),
              0.93 * kSize.width * kSize.height)
        << range;
  }
}

TEST(StereoRange, ThePicturesScaleHoldsStillUntilTheSceneChanges) {
  StereoMatcher matcher({}, kCpu);
  const auto background_colour = [&](float far, float near) {
    const MovingScene scene = pair_with(far, near, kWide);
    Pixels<uint8_t> picture(kWide.width, kWide.height, 3);
    matcher.compute(scene.first.image(), scene.second.image(),
                    {.picture = {PixelFormat::rgb, picture.view()}});
    return std::array{picture.at(440, 20, 0), picture.at(440, 20, 1), picture.at(440, 20, 2)};
  };
  const auto first = background_colour(12, 40);
  for (const float near : {60.F, 110.F, 20.F})
    EXPECT_EQ(background_colour(12, near), first) << near;
  EXPECT_EQ(matcher.report().num_disparities, 112) << "the range only grows";

  const auto after_a_cut = background_colour(70, 150);
  EXPECT_EQ(matcher.report().num_disparities, 160);
  matcher.reset();
  EXPECT_EQ(background_colour(70, 150), after_a_cut);
}

TEST(StereoFaults, AreNamed) {
  const MovingScene good = pair_with(9, 27);
  EXPECT_EQ(report_on(good.first, good.second).warning, "");
  for (const int tolerance : {0, -1}) {
    const StereoReport swapped =
        report_on(good.second, good.first, {.cross_check_tolerance = tolerance});
    EXPECT_EQ(swapped.fault, StereoFault::swapped);
    EXPECT_THAT(swapped.warning, HasSubstr("swapped"));
  }
  for (const int rows : {3, -12}) {
    const auto down = static_cast<float>(rows);
    const MovingScene askew = moving_scene(kPairSize, {-9, down}, {-27, down});
    const StereoReport report = report_on(askew.first, askew.second);
    EXPECT_EQ(report.fault, StereoFault::not_rectified);
    EXPECT_THAT(report.warning, HasSubstr(text(std::abs(rows), " rows apart")));
  }
  EXPECT_EQ(report_on(good.first, noise<uint8_t>(kPairSize, 3, 1)).fault, StereoFault::unrelated);

  const StereoOptions published{.effort = StereoEffort::of(Preset::fast, StereoModel::published)};
  const MovingScene near = pair_with(24, 30);
  EXPECT_EQ(report_on(near.second, near.first, published).fault, StereoFault::swapped);
  const StereoReport unchecked =
      report_on(good.first, Pixels<uint8_t>(kPairSize.width, kPairSize.height, 3),
                {.cross_check_tolerance = -1});
  EXPECT_EQ(unchecked.fault, StereoFault::unrelated);
  EXPECT_THAT(unchecked.consistent_share, ::testing::IsNan());

  const MovingScene converging = pair_with(-8, 12);
  EXPECT_EQ(report_on(converging.first, converging.second).fault, StereoFault::out_of_range);
  EXPECT_EQ(report_on(converging.first, converging.second, {.min_disparity = -16}).fault,
            StereoFault::none);
  EXPECT_EQ(report_on(good.second, good.first, {.min_disparity = -31, .num_disparities = 32}).fault,
            StereoFault::none);
  EXPECT_THAT([] { StereoMatcher({}, kCpu).report(); }, fails_with("no report yet"));
}

TEST(StereoFaults, TheShareIsThatOfTheMaskOnEveryLaneLayer) {
  constexpr Size kSmall{70, 37};
  const MovingScene scene = moving_scene(kSmall, {-3, 4}, {-6, 4});
  for (const auto& [name, executor] : every_lane_layer()) {
    Rig rig(executor);
    StereoMatcher matcher({.effort = StereoEffort::of(Preset::fast)}, rig.execution());
    const View<uint8_t> mask = rig.output<uint8_t>(kSmall);
    matcher.compute(rig.image(scene.first), rig.image(scene.second), {.consistent = mask});
    EXPECT_DOUBLE_EQ(matcher.report().consistent_share * kSmall.width * kSmall.height,
                     std::ranges::count(rig.read(mask).values, 255))
        << name;
    EXPECT_EQ(matcher.report().fault, StereoFault::not_rectified) << name;
  }
}

}  // namespace
}  // namespace cellular::testing
