#include "flow/flows.h"

namespace cellular::testing::flows {
namespace {

TEST(Flow, VideoEqualsPairsAndStartsAgainAfterAResetOrANewSize) {
  const MovingScene scene = moving_scene({90, 70}, {1, 2}, {-4, 0});
  const Flow zero(90, 70, 2);
  Flow flow(90, 70, 2, 9);
  FlowEstimator estimator({}, kCpu);
  EXPECT_FALSE(estimator.next(scene.first.image(), into(flow)));
  EXPECT_TRUE(flow == zero);
  EXPECT_TRUE(estimator.next(scene.second.image(), into(flow)));
  EXPECT_TRUE(flow == flow_between(scene.first, scene.second));
  estimator.next(scene.first.image(), into(flow), FlowDirection::backward);
  EXPECT_TRUE(flow == flow_between(scene.first, scene.second));

  estimator.reset();
  estimator.next(scene.second.image(), into(flow));
  EXPECT_TRUE(flow == zero);
  estimator.next(Frame(5, 5).image(), {});
  EXPECT_FALSE(estimator.next(scene.first.image(), into(flow)));
  EXPECT_TRUE(flow == zero);
}

class Temporal : public ::testing::TestWithParam<FlowDirection> {
 protected:
  // Frame i of a shot in which the background and the disc move steadily.
  static Frame frame(int i, FlowVector background, FlowVector disc, uint32_t seed = 1) {
    const auto times = [&](FlowVector motion) {
      return FlowVector{motion.u * static_cast<float>(i), motion.v * static_cast<float>(i)};
    };
    return moving_scene(kSize, times(background), times(disc), seed).second;
  }

  Flow next(const Frame& image) {
    Flow flow(image.width, image.height, 2);
    estimator_.next(image.image(), into(flow), GetParam());
    return flow;
  }

  bool is_forward() const { return GetParam() == FlowDirection::forward; }

  FlowEstimator estimator_{{.temporal = true}, kCpu};
};

TEST_P(Temporal, CarriesAVeryLongMotionFromPairToPair) {
  // Only the first pair is told of the motion.
  const auto strip = [](float shift) {
    return moving_scene({900, 40}, {shift, 0}, {shift, 0}).second;
  };
  const Pixels<FlowVector> guess(900, 40, 1, {298, 1});
  estimator_.compute(strip(0).image(), strip(300).image(), {}, guess.view());
  for (const float shift : {602.F, 904.F})
    EXPECT_NEAR(next(strip(shift)).at(450, 20, 0), is_forward() ? 302 : -302, 0.5);
}

TEST_P(Temporal, IsAsGoodAsAFreshStartForTheFirstPairAfterACut) {
  for (int i = 0; i < 3; ++i) next(frame(i, {12, 5}, {-9, 0}, 7));
  const MovingScene scene = moving_scene(kSize, {-3, 1}, {22, -13});
  next(is_forward() ? scene.first : scene.second);
  const Flow flow = next(is_forward() ? scene.second : scene.first);
  EXPECT_LT(endpoint_error(scene, flow),
            1.15 * endpoint_error(scene, flow_between(scene.first, scene.second)));
}

TEST_P(Temporal, IsExactlyZeroWhenThePictureFreezes) {
  for (int i = 0; i < 3; ++i) next(frame(i, {5, 2}, {-9, 0}));
  EXPECT_THAT(next(frame(2, {5, 2}, {-9, 0})).values, ::testing::Each(0));
}

TEST_P(Temporal, ForgetsTheLastFlowAtAResetOrANewSize) {
  const auto shot = [&] {
    next(frame(0, {5, 2}, {-9, 0}));
    return next(frame(1, {5, 2}, {-9, 0}));
  };
  const Flow fresh = shot();
  EXPECT_FALSE(shot() == fresh);
  estimator_.reset();
  EXPECT_TRUE(shot() == fresh);
  next(Frame(9, 9));
  EXPECT_TRUE(shot() == fresh);
}

TEST_P(Temporal, GoesOnThroughAChangeOfPreset) {
  for (int i = 0; i < 6; ++i) {
    FlowEffort effort = FlowEffort::of(kPresets[i % 3]);
    effort.color = effort.blur = false;
    estimator_.set_options({.effort = effort, .temporal = true});
    const Flow flow = next(frame(i, {4, 0}, {4, 0}));
    EXPECT_NEAR(flow.at(40, 40, 0), i == 0 ? 0 : is_forward() ? 4 : -4, 0.3) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Flow, Temporal,
                         ::testing::Values(FlowDirection::forward, FlowDirection::backward),
                         [](const auto& each) { return std::string(name_of(each.param)); });

}  // namespace
}  // namespace cellular::testing::flows
