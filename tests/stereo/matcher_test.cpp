#include <random>

#include "stereo/pairs.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kSize = kPairSize;

TEST(Stereo, EveryPresetRecoversAKnownSceneUpToItsBorders) {
  const MovingScene scene = pair_with(9, 27);
  for (const Preset preset : {Preset::fast, Preset::balanced, Preset::quality}) {
    EXPECT_LT(share_off_by_one(scene, disparities(scene, {.effort = StereoEffort::of(preset)})),
              0.02)
        << name_of(preset);
  }
}

TEST(Stereo, FindsNegativeDisparities) {
  const MovingScene scene = pair_with(-21, -4);
  EXPECT_LT(
      share_off_by_one(scene, disparities(scene, {.min_disparity = -37, .num_disparities = 50})),
      0.03);
}

TEST(Stereo, FindsDisparitiesBeyondAByte) {
  const MovingScene scene = pair_with(270, 300, {1500, 200});
  const Pixels<float> disparity = disparities(scene, {.num_disparities = 400});
  EXPECT_NEAR(disparity.at(750, 100), 300, 0.5);
  EXPECT_NEAR(disparity.at(1200, 100), 270, 0.5);
}

TEST(Stereo, WorksOnGrey) {
  MovingScene scene = pair_with(9, 27);
  scene.first = gray_of(scene.first);
  scene.second = gray_of(scene.second);
  EXPECT_LT(share_off_by_one(scene, disparities(scene, {})), 0.03);
}

TEST(Stereo, FindsDisparitiesNearTheEndOfTheWidestRange) {
  const MovingScene scene = pair_with(900, 960, {3000, 200});
  const Pixels<float> disparity = disparities(scene, {.num_disparities = kMaxDisparities});
  EXPECT_NEAR(disparity.at(1500, 100), 960, 0.5);
  EXPECT_NEAR(disparity.at(2400, 100), 900, 0.5);
}

// Waves of random directions and lengths, so that it can be sampled anywhere.
double texture_at(double x, double y) {
  std::mt19937 random(1);
  const auto next = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  double value = 128;
  for (int wave = 0; wave < 12; ++wave) {
    const double along = next();
    const double down = next();
    value += 12 * std::sin(1.3 * (along * x + down * y) + 3 * next());
  }
  return value;
}

TEST(Stereo, APlaneComesOutSmoothAndAtItsTrueDisparity) {
  constexpr Size kSmall{120, 60};
  for (const auto& [across, down] : {std::pair{0.0, 0.0}, {0.01, 0.0}, {0.08, -0.05}, {0.0, 0.3}}) {
    const auto truth = [across = across, down = down](int x, int y) {
      return 5.3 + across * x + down * y;
    };
    MovingScene scene{{kSmall.width, kSmall.height}, {kSmall.width, kSmall.height}, {}, {}};
    for (const auto [x, y] : positions(kSmall)) {
      scene.first.at(x, y) = static_cast<uint8_t>(std::lround(texture_at(x - truth(x, y), y)));
      scene.second.at(x, y) = static_cast<uint8_t>(std::lround(texture_at(x, y)));
    }
    for (const Preset preset : {Preset::fast, Preset::balanced}) {
      const Pixels<float> disparity =
          disparities(scene, {.num_disparities = 32, .effort = StereoEffort::of(preset)});
      double squares = 0;
      for (const auto [i, j] : positions({80, 48}))
        squares += std::pow(disparity.at(32 + i, 6 + j) - truth(32 + i, 6 + j), 2);
      // Whole disparities would be off by 0.29.
      EXPECT_LT(std::sqrt(squares / (80 * 48)), 0.08)
          << name_of(preset) << ": " << across << ", " << down;
    }
  }
}

void add_noise(MovingScene& scene, int levels) {
  std::mt19937 random(2);
  for (Pixels<uint8_t>* view : {&scene.first, &scene.second}) {
    for (uint8_t& value : view->values) {
      value = static_cast<uint8_t>(
          std::clamp(value + static_cast<int>(random() % (2 * levels + 1)) - levels, 0, 255));
    }
  }
}

// The posts are alike, so each also matches the others.
TEST(Stereo, FindsThinPostsFarInFrontOfTheScene) {
  constexpr int kNear = 61;
  constexpr std::array kColumns{151, 230, 312};
  for (const auto& [preset, width] :
       {std::pair{Preset::fast, 10}, {Preset::balanced, 6}, {Preset::quality, 6}}) {
    MovingScene scene = pair_with(4, 9, {400, 150});
    for (const int left : kColumns) {
      for (const auto [i, y] : positions({3 * width, 150})) {
        scene.first.at(left + i / 3, y, i % 3) = scene.second.at(left + i / 3 - kNear, y, i % 3) =
            static_cast<uint8_t>(texture_at(left + i / 3., y) / 2);
      }
    }
    add_noise(scene, 2);
    const Pixels<float> disparity = disparities(scene, {.effort = StereoEffort::of(preset)});
    for (const int left : kColumns) {
      const auto is_found = [&](Position at) {
        return std::abs(disparity.at(left + at.x, at.y) - kNear) <= 2;
      };
      EXPECT_GT(std::ranges::count_if(positions({width, 150}), is_found), 0.85 * width * 150)
          << name_of(preset) << " at " << left;
    }
  }
}

TEST(Stereo, TheEndsOfAFenceTellItsDisparityFromItsRepeats) {
  constexpr Size kFence{200, 96};
  // The last is faint, and one of its repeats has the background's disparity.
  for (const auto& [period, near, faintness] : {std::tuple{20, 45, 1}, {24, 38, 1}, {14, 74, 5}}) {
    MovingScene scene = pair_with(4, 4, {440, 160});
    for (const auto [i, y] : positions({3 * kFence.width, kFence.height})) {
      scene.first.at(170 + i / 3, 32 + y, i % 3) =
          scene.second.at(170 + i / 3 - near, 32 + y, i % 3) =
              static_cast<uint8_t>(texture_at(i / 3 % period, y) / faintness);
    }
    add_noise(scene, 2);
    const Pixels<float> disparity = disparities(scene, {});
    const auto is_found = [&, near = near](Position at) {
      return std::abs(disparity.at(170 + at.x, 32 + at.y) - near) <= 1;
    };
    EXPECT_GT(std::ranges::count_if(positions(kFence), is_found),
              0.9 * kFence.width * kFence.height)
        << period;
  }
}

TEST(Stereo, AClearSkyIsInvalidEvenBelowAWireAndIsNoFault) {
  constexpr int kHorizon = 100;
  constexpr int kWire = 26;
  for (const int noise : {0, 3, 9}) {
    MovingScene scene = pair_with(20, 20);
    for (const auto [i, y] : positions({3 * kSize.width, kHorizon})) {
      scene.first.at(i / 3, y, i % 3) = scene.second.at(i / 3, y, i % 3) =
          static_cast<uint8_t>(y == kWire ? 30 : 150 + i % 3 * 40 + y / 10);
    }
    add_noise(scene, noise);
    Pixels<float> disparity(kSize.width, kSize.height);
    StereoMatcher matcher({}, kCpu);
    matcher.compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
    const auto horizon = disparity.values.begin() + ptrdiff_t{kHorizon} * kSize.width;
    EXPECT_GT(std::count(disparity.values.begin(), horizon, -1), 0.8 * kHorizon * kSize.width)
        << noise;
    EXPECT_EQ(std::count(horizon, disparity.values.end(), -1), 0) << noise;
    EXPECT_EQ(matcher.report().warning, "") << noise;
  }
}

TEST(Stereo, CoveredLensesGiveNoDisparityAndNoConfidence) {
  for (const uint8_t level : {0, 16, 255}) {
    Pixels<uint8_t> blank(kSize.width, kSize.height);
    std::ranges::fill(blank.values, level);
    Pixels<float> disparity(kSize.width, kSize.height);
    Pixels<uint8_t> confidence(kSize.width, kSize.height);
    StereoMatcher({}, kCpu).compute(
        blank.image(), blank.image(),
        {.disparity = disparity.view(), .confidence = confidence.view()});
    EXPECT_EQ(std::ranges::max(disparity.values), -1) << +level;
    EXPECT_EQ(std::ranges::max(confidence.values), 0) << +level;
  }
}

TEST(Stereo, ToleratesADifferenceInExposure) {
  const std::vector<double (*)(double)> cameras{
      [](double v) { return 0.5 * v; }, [](double v) { return 1.3 * v; },
      [](double v) { return v + 35; }, [](double v) { return 16 * std::sqrt(v); }};
  for (size_t i = 0; i < cameras.size(); ++i) {
    MovingScene scene = pair_with(9, 27);
    for (uint8_t& value : (i % 2 == 0 ? scene.second : scene.first).values)
      value = static_cast<uint8_t>(std::min(cameras[i](value), 255.0));
    EXPECT_LT(share_off_by_one(scene, disparities(scene, {})), 0.025) << i;
  }
}

TEST(Stereo, WhatOnlyOneViewShowsDoesNotSpoilTheRest) {
  constexpr int kCovered = 40;
  for (const auto& [cover, gain] : {std::pair{0, 1.0}, {250, 1.0}, {0, 0.6}}) {
    MovingScene scene = pair_with(9, 27);
    for (uint8_t& value : scene.second.values) value = static_cast<uint8_t>(value * gain);
    const Pixels<float> open = disparities(scene, {});
    std::fill_n(scene.second.values.begin(), kCovered * kSize.width * 3, cover);
    const Pixels<float> covered = disparities(scene, {});
    int changed = 0;
    for (const auto [x, y] : positions({kSize.width, kSize.height - kCovered - 15})) {
      changed +=
          std::abs(covered.at(x, kCovered + 15 + y) - open.at(x, kCovered + 15 + y)) > 0.25 ? 1 : 0;
    }
    EXPECT_LT(changed, 300) << cover << ", " << gain;
  }
}

TEST(Stereo, SixteenBitsGiveTheResultOfEightHoweverManyAreUsed) {
  MovingScene scene = pair_with(9, 27);
  scene.first = gray_of(scene.first);
  scene.second = gray_of(scene.second);
  const Pixels<float> expected = disparities(scene, {});
  for (const int factor : {1, 4, 16, 257}) {
    const auto deep = [&](const Pixels<uint8_t>& view) {
      Pixels<uint16_t> result(view.width, view.height);
      for (size_t i = 0; i < view.values.size(); ++i)
        result.values[i] = static_cast<uint16_t>(factor * view.values[i]);
      return result;
    };
    Pixels<float> disparity(kSize.width, kSize.height);
    StereoMatcher({}, kCpu).compute(deep(scene.first).image(), deep(scene.second).image(),
                                    {.disparity = disparity.view()});
    EXPECT_TRUE(disparity == expected) << factor;
  }
}

TEST(Stereo, TheCrossCheckMarksOcclusionsAndTheyCanStayInvalid) {
  const MovingScene scene = pair_with(9, 27);
  Pixels<float> disparity(kSize.width, kSize.height);
  Pixels<uint8_t> consistent(kSize.width, kSize.height);
  StereoMatcher({.min_disparity = 3, .fill_occlusions = false}, kCpu)
      .compute(scene.first.image(), scene.second.image(),
               {.disparity = disparity.view(), .consistent = consistent.view()});
  Pixels<int> confusion(2, 2);
  for (const auto [x, y] : positions(kSize)) {
    ++confusion.at(scene.visible.at(x, y), consistent.at(x, y) / 255);
    ASSERT_EQ(disparity.at(x, y) == 2, consistent.at(x, y) == 0);
  }
  EXPECT_GT(confusion.at(0, 0), 9 * confusion.at(0, 1));
  EXPECT_GT(confusion.at(1, 1), 19 * confusion.at(1, 0));
}

TEST(Stereo, EveryFormHoldsTheSameResult) {
  const MovingScene scene = pair_with(-2, 17.25F);
  Pixels<float> disparity(kSize.width, kSize.height);
  Pixels<int16_t> sixteenths(kSize.width, kSize.height);
  Pixels<uint16_t> encoded(kSize.width, kSize.height);
  Pixels<uint8_t> picture(kSize.width, kSize.height, 3);
  StereoMatcher({.min_disparity = -4, .num_disparities = 24, .fill_occlusions = false}, kCpu)
      .compute(scene.first.image(), scene.second.image(),
               {disparity.view(),
                sixteenths.view(),
                encoded.view(),
                {-4, 100, ByteOrder::big},
                {},
                {PixelFormat::rgb, picture.view()}});
  for (const auto [x, y] : positions(kSize)) {
    const float d = disparity.at(x, y);
    ASSERT_EQ(sixteenths.at(x, y), 16 * d);
    const auto* const bytes = reinterpret_cast<const uint8_t*>(&encoded.at(x, y));
    ASSERT_EQ(256 * bytes[0] + bytes[1], d < -4 ? 0 : std::max(1L, std::lround((d + 4) * 100)));
    ASSERT_EQ(picture.at(x, y, 0) + picture.at(x, y, 1) + picture.at(x, y, 2) == 0, d < -4);
  }
  EXPECT_GT(picture.at(120, 75, 0), picture.at(120, 75, 2)) << "near is red";
  EXPECT_GT(picture.at(200, 10, 2), picture.at(200, 10, 0)) << "far is blue";
}

TEST(Stereo, EveryOptionChangesTheResult) {
  // Views that do not match leave the search something to gain from every effort.
  MovingScene scene = pair_with(9, 27);
  scene.second = moving_scene(kSize, {}, {}, 2).second;
  const Pixels<float> plain = disparities(scene, {});
  const std::vector<void (*)(StereoOptions&)> changes{
      [](StereoOptions& o) { o.window = 3; },
      [](StereoOptions& o) { o.window = 9; },
      [](StereoOptions& o) { o.cross_check_tolerance = 30; },
      [](StereoOptions& o) { o.cross_check_tolerance = -1; },
      [](StereoOptions& o) { ++o.effort.search.rounds; },
      [](StereoOptions& o) { ++o.effort.search.coarse_rounds; },
      [](StereoOptions& o) { ++o.effort.search.moves[0].sweeps; },
      [](StereoOptions& o) { o.effort.search.moves.push_back({Operator::line}); },
      [](StereoOptions& o) { o.effort.search.moves.push_back({Operator::propagation}); },
      [](StereoOptions& o) { o.effort.search.start = Start::zero; },
      [](StereoOptions& o) { o.effort.model = StereoModel::published; },
      [](StereoOptions& o) { o.effort.votes = !o.effort.votes; },
      [](StereoOptions& o) { --o.effort.smoothings; },
      [](StereoOptions& o) { ++o.effort.medians; }};
  for (size_t i = 0; i < changes.size(); ++i) {
    StereoOptions options;
    changes[i](options);
    EXPECT_FALSE(disparities(scene, options) == plain) << "change " << i;
  }
}

TEST(Stereo, AnySizeAndRangeStaysInRangeAndForgetsTheLastCall) {
  std::vector<Size> sizes{{4000, 1}, {1, 4000}};
  for (const auto [x, y] : positions({34, 4})) sizes.push_back({x + 1, 1 + 11 * y});
  StereoMatcher reused({}, kCpu);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const StereoOptions options{
        .min_disparity = std::array{0, -2047, -9, 1024}[i % 4],
        .num_disparities = std::array{1024, 1, 20}[i % 3],
        .effort = StereoEffort::of(i % 5 == 0 ? Preset::quality : Preset::fast,
                                   i % 7 < 2 ? StereoModel::published : StereoModel::robust)};
    const MovingScene scene = pair_with(1, 2, sizes[i]);
    Pixels<float> disparity(sizes[i].width, sizes[i].height);
    reused.set_options(options);
    reused.compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
    ASSERT_TRUE(disparity == disparities(scene, options)) << sizes[i];
    const auto [low, high] = std::minmax_element(disparity.values.begin(), disparity.values.end());
    ASSERT_GE(*low, options.min_disparity - 1);
    ASSERT_LE(*high, options.min_disparity + options.num_disparities - 1);
  }
}

TEST(Stereo, BadArgumentsAreNamedAndChangeNothing) {
  StereoMatcher matcher({.num_disparities = 300}, kCpu);
  const Pixels<uint8_t> view(8, 6);
  Pixels<uint16_t> encoded(8, 6);
  Pixels<float> narrow(7, 6);
  EXPECT_THAT([&] { matcher.compute(view.image(), Pixels<uint8_t>(9, 6).image(), {}); },
              fails_with("the left view is 8x6 but the right view is 9x6"));
  EXPECT_THAT([&] { matcher.compute(view.image(), view.image(), {.disparity = narrow.view()}); },
              fails_with("the disparity is 7x6"));
  EXPECT_THAT([&] { matcher.compute(view.image(), view.image(), {.encoded = encoded.view()}); },
              fails_with("set the scale to 219 or less"));
  EXPECT_THAT([&] { validate(DisparityEncoding{}, {.min_disparity = -5}); },
              fails_with("set the offset to -5"));
  EXPECT_THAT([&] { matcher.set_options({.num_disparities = -1}); }, fails_with("from 0 to 1024"));
  EXPECT_THAT([&] { matcher.set_options({.min_disparity = 2000, .num_disparities = 64}); },
              fails_with("min_disparity is 2000"));
  EXPECT_THAT([&] { matcher.set_options({.window = 4}); }, fails_with("must be odd"));
  EXPECT_EQ(matcher.options().num_disparities, 300);
}

}  // namespace
}  // namespace cellular::testing
