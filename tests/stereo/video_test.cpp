#include <gtest/gtest.h>

#include "stereo/pairs.h"

namespace cellular::testing {
namespace {

// A faint scene, so that a camera's noise matters.
MovingScene filmed(MovingScene scene, uint32_t frame) {
  for (Pixels<uint8_t>* view : {&scene.first, &scene.second}) {
    const Pixels<uint8_t> grain =
        noise<uint8_t>(kPairSize, 3, 2 * frame + (view == &scene.first ? 0 : 1));
    for (size_t i = 0; i < grain.values.size(); ++i)
      view->values[i] = view->values[i] / 5 + grain.values[i] % 9;
  }
  return scene;
}

Pixels<float> next(StereoMatcher& matcher, const MovingScene& scene) {
  Pixels<float> disparity(scene.first.width, scene.first.height);
  matcher.compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
  return disparity;
}

TEST(StereoVideo, FlickersLessOnAStillSceneAndIsNoLessAccurate) {
  const MovingScene scene = pair_with(9.5, 27);
  std::array<double, 2> flicker{};
  std::array<double, 2> errors{};
  for (const int temporal : {0, 1}) {
    StereoMatcher matcher({.temporal = temporal == 1}, kCpu);
    Pixels<float> last = next(matcher, filmed(scene, 0));
    for (uint32_t frame = 1; frame < 6; ++frame) {
      const Pixels<float> now = next(matcher, filmed(scene, frame));
      for (size_t i = 0; i < now.values.size(); ++i)
        flicker[temporal] += std::abs(now.values[i] - last.values[i]);
      errors[temporal] += share_off_by_one(scene, now);
      last = now;
    }
  }
  EXPECT_LT(flicker[1], 0.6 * flicker[0]);
  EXPECT_LT(errors[1], 1.1 * errors[0]);
}

TEST(StereoVideo, TakesFewerRoundsAfterTheFirstPair) {
  for (const Preset preset : {Preset::fast, Preset::balanced, Preset::quality}) {
    StereoMatcher matcher(
        {.effort = StereoEffort::of(preset), .temporal = true, .record_energies = true}, kCpu);
    next(matcher, pair_with(9, 27));
    const size_t first = matcher.energies().size();
    next(matcher, pair_with(9, 27));
    EXPECT_LT(matcher.energies().size(), first) << name_of(preset);
  }
}

TEST(StereoVideo, FollowsMotionAndRecoversFromACut) {
  for (const Preset preset : {Preset::fast, Preset::balanced}) {
    StereoMatcher matcher({.effort = StereoEffort::of(preset), .temporal = true}, kCpu);
    for (int frame = 0; frame < 5; ++frame) {
      // The left view stays as it is, which is the hardest case.
      const MovingScene scene =
          pair_with(static_cast<float>(9 + frame), static_cast<float>(20 + 3 * frame));
      EXPECT_LT(share_off_by_one(scene, next(matcher, scene)), 0.04)
          << name_of(preset) << ", frame " << frame;
    }
    const MovingScene other = moving_scene(kPairSize, {-30, 0}, {-41, 0}, 7);
    next(matcher, other);
    EXPECT_LT(share_off_by_one(other, next(matcher, other)), 0.03) << name_of(preset);
  }
}

TEST(StereoVideo, RecoversFromACutTooDimToNotice) {
  const auto dimmed = [](MovingScene scene) {
    for (Pixels<uint8_t>* view : {&scene.first, &scene.second}) {
      for (uint8_t& value : view->values) value /= 16;
    }
    return scene;
  };
  StereoMatcher matcher({.temporal = true}, kCpu);
  for (int frame = 0; frame < 3; ++frame) next(matcher, dimmed(pair_with(9, 27)));
  const MovingScene other = dimmed(moving_scene(kPairSize, {-30, 0}, {-41, 0}, 7));
  for (int frame = 0; frame < 2; ++frame) next(matcher, other);
  EXPECT_LT(share_off_by_one(other, next(matcher, other)),
            share_off_by_one(other, disparities(other, {})) + 0.02);
}

TEST(StereoVideo, StartsAfreshAfterAResetOrAnotherSizeOrRange) {
  const MovingScene scene = filmed(pair_with(9, 27), 0);
  const Pixels<float> fresh = disparities(scene, {});
  StereoMatcher matcher({.temporal = true}, kCpu);
  EXPECT_TRUE(next(matcher, scene) == fresh);
  EXPECT_FALSE(next(matcher, scene) == fresh);
  matcher.reset();
  EXPECT_TRUE(next(matcher, scene) == fresh);
  next(matcher, pair_with(1, 2, {30, 20}));
  EXPECT_TRUE(next(matcher, scene) == fresh);
  matcher.set_options({.num_disparities = 16, .temporal = true});
  EXPECT_TRUE(next(matcher, scene) == disparities(scene, {.num_disparities = 16}));
}

}  // namespace
}  // namespace cellular::testing
