#include "flow/flows.h"

namespace cellular::testing::flows {
namespace {

TEST(Flow, ThePictureFollowsTheColourWheel) {
  const auto colour_of = [](FlowVector motion) {
    const MovingScene scene = moving_scene(kSize, motion, motion);
    Frame picture(kSize.width, kSize.height, 3);
    FlowEstimator({}, kCpu).compute(
        scene.first.image(), scene.second.image(),
        {.picture = {PixelFormat::rgb, picture.view()}, .picture_range = 4});
    return std::array<double, 3>{1. * picture.at(40, 40, 0), 1. * picture.at(40, 40, 1),
                                 1. * picture.at(40, 40, 2)};
  };
  const auto near = [](double red, double green, double blue) {
    return ::testing::Pointwise(::testing::DoubleNear(6), std::array{red, green, blue});
  };
  EXPECT_THAT(colour_of({0, 0}), near(255, 255, 255));
  EXPECT_THAT(colour_of({0, 4}), near(255, 229, 0));
  EXPECT_THAT(colour_of({-8, 0}), near(0, 209, 255));
  EXPECT_THAT(colour_of({0, -2}), near(171, 127, 255));
  EXPECT_THAT(colour_of({3, 3}), near(255, 115, 0));
}

TEST(Flow, AFittedRangeGivesTheLongestMotionAFullColour) {
  for (const Preset preset : {Preset::fast, Preset::balanced}) {
    const MovingScene scene = moving_scene(kSize, {3, 0}, {6, 0});
    Flow flow(kSize.width, kSize.height, 2);
    Frame picture(kSize.width, kSize.height, 3);
    FlowOutputs outputs = into(flow);
    outputs.picture = {PixelFormat::rgb, picture.view()};
    outputs.picture_range = FlowOutputs::kFitRange;
    FlowEstimator({.effort = FlowEffort::of(preset)}, kCpu)
        .compute(scene.first.image(), scene.second.image(), outputs);
    double longest = 0;
    for (const auto [x, y] : positions(kSize))
      longest = std::max<double>(longest, std::hypot(flow.at(x, y, 0), flow.at(x, y, 1)));
    const double palest = std::min(picture.at(30, 30, 1), picture.at(30, 30, 2));
    EXPECT_NEAR(palest, 255 * (1 - flow.at(30, 30, 0) / longest), 8) << name_of(preset);
  }
}

TEST(Flow, AnArrowLiesAlongTheMotionWithItsHeadInFront) {
  constexpr int kSide = 17;
  constexpr int kMiddle = 3 * kSide + kSide / 2;
  for (const FlowVector motion : {FlowVector{4, 0}, FlowVector{0, -4}, FlowVector{-3, 3}}) {
    MovingScene scene = moving_scene(kSize, motion, motion);
    Frame picture(kSize.width, kSize.height, 3);
    FlowEstimator({}, kCpu).compute(scene.first.image(), scene.second.image(),
                                    {.picture = {PixelFormat::rgb, picture.view()},
                                     .picture_range = 4,
                                     .style = FlowStyle::arrows});
    // The backdrop is grey, so colour is ink.
    std::array<int, 2> ink{};
    double reach = 0;
    for (const auto [i, j] : positions({kSide, kSide})) {
      const int dx = i - kSide / 2;
      const int dy = j - kSide / 2;
      const uint8_t* const rgb = &picture.at(kMiddle + dx, kMiddle + dy);
      const int colour = *std::max_element(rgb, rgb + 3) - *std::min_element(rgb, rgb + 3);
      if (colour == 0) continue;
      const double along =
          (1. * dx * motion.u + 1. * dy * motion.v) / std::hypot(motion.u, motion.v);
      const double across =
          (1. * dx * motion.v - 1. * dy * motion.u) / std::hypot(motion.u, motion.v);
      ink[along > 0 ? 1 : 0] += colour;
      reach = std::max(reach, along);
      EXPECT_LT(std::abs(across), along > 0 ? 4 : 1.5);
    }
    EXPECT_GT(ink[1], 1.3 * ink[0]);
    EXPECT_GT(reach, 6);
  }
}

}  // namespace
}  // namespace cellular::testing::flows
