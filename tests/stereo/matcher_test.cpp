#include <cmath>

#include "cellular/stereo.h"
#include "support/errors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{240, 150};
const Execution kCpu{.backend = Backend::cpu};

MovingScene pair_with(float far, float near, Size size = kSize) {
  return moving_scene(size, {-far, 0}, {-near, 0});
}

Pixels<float> disparities(const MovingScene& scene, const StereoOptions& options) {
  Pixels<float> disparity(scene.first.width, scene.first.height);
  StereoMatcher(options, kCpu)
      .compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
  return disparity;
}

// Of all pixels, occluded ones included.
double share_off_by_one(const MovingScene& scene, const Pixels<float>& disparity) {
  int wrong = 0;
  for (const auto [x, y] : positions({disparity.width, disparity.height})) {
    wrong += std::abs(disparity.at(x, y) + scene.motion.at(x, y).u) > 1 ? 1 : 0;
  }
  return static_cast<double>(wrong) / static_cast<double>(disparity.values.size());
}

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
  const MovingScene scene = pair_with(-2, 17.5F);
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
      [](StereoOptions& o) { ++o.effort.rounds; },
      [](StereoOptions& o) { ++o.effort.coarse_rounds; },
      [](StereoOptions& o) { ++o.effort.sweeps; },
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
    const StereoOptions options{.min_disparity = std::array{0, -2047, -9, 1024}[i % 4],
                                .num_disparities = std::array{1024, 1, 20}[i % 3]};
    const MovingScene scene = pair_with(1, 2, sizes[i]);
    Pixels<float> disparity(sizes[i].width, sizes[i].height);
    reused.set_options(options);
    reused.compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
    ASSERT_TRUE(disparity == disparities(scene, options)) << sizes[i];
    const auto [low, high] = std::minmax_element(disparity.values.begin(), disparity.values.end());
    ASSERT_GE(*low, options.min_disparity);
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
  EXPECT_THAT([&] { matcher.set_options({.num_disparities = 0}); }, fails_with("from 1 to 1024"));
  EXPECT_THAT([&] { matcher.set_options({.min_disparity = 2000}); },
              fails_with("minimum disparity is 2000"));
  EXPECT_THAT([&] { matcher.set_options({.window = 4}); }, fails_with("must be odd"));
  EXPECT_EQ(matcher.options().num_disparities, 300);
}

}  // namespace
}  // namespace cellular::testing
