#include <array>
#include <cmath>

#include "cellular/flow.h"
#include "support/errors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

using Frame = Pixels<uint8_t>;
using Flow = Pixels<float>;  // Two channels.

constexpr Size kSize{260, 200};
constexpr std::array kPresets{Preset::fast, Preset::balanced, Preset::quality};
const Execution kCpu{.backend = Backend::cpu};

FlowOutputs into(Flow& flow) {
  return {.flow = {reinterpret_cast<FlowVector*>(flow.values.data()), flow.width, flow.height,
                   flow.pitch()}};
}

Flow flow_between(const Frame& first, const Frame& second, const FlowOptions& options = {}) {
  Flow flow(first.width, first.height, 2);
  FlowEstimator(options, kCpu).compute(first.image(), second.image(), into(flow));
  return flow;
}

// Over the pixels that both frames show.
double endpoint_error(const MovingScene& scene, const Flow& flow) {
  double total = 0;
  int count = 0;
  for (const auto [x, y] : positions({flow.width, flow.height})) {
    if (scene.visible.at(x, y) == 0) continue;
    const FlowVector truth = scene.motion.at(x, y);
    total += std::hypot(flow.at(x, y, 0) - truth.u, flow.at(x, y, 1) - truth.v);
    ++count;
  }
  return total / count;
}

TEST(Flow, RecoversASubPixelShiftWithItsSign) {
  const MovingScene scene = moving_scene(kSize, {2.3F, -1.6F}, {2.3F, -1.6F});
  for (const Preset preset : kPresets) {
    const Flow flow = flow_between(scene.first, scene.second, {.effort = FlowEffort::of(preset)});
    EXPECT_LT(endpoint_error(scene, flow), preset == Preset::fast ? 0.15 : 0.1) << name_of(preset);
  }
}

TEST(Flow, SeparatesAFastObjectFromItsBackground) {
  const MovingScene scene = moving_scene(kSize, {-3, 1}, {22, -13});
  for (const Preset preset : kPresets) {
    const Flow flow = flow_between(scene.first, scene.second, {.effort = FlowEffort::of(preset)});
    EXPECT_LT(endpoint_error(scene, flow), preset == Preset::fast ? 2 : 0.8) << name_of(preset);
  }
}

TEST(Flow, IsExactlyZeroForIdenticalFrames) {
  const Frame frame = moving_scene(kSize, {}, {}).first;
  for (const Preset preset : kPresets) {
    EXPECT_THAT(flow_between(frame, frame, {.effort = FlowEffort::of(preset)}).values,
                ::testing::Each(0));
  }
}

TEST(Flow, TheMaskMarksWhatTheSecondFrameHides) {
  const MovingScene scene = moving_scene(kSize, {-9, 0}, {16, 0});
  Pixels<uint8_t> consistent(kSize.width, kSize.height);
  FlowEstimator({}, kCpu).compute(scene.first.image(), scene.second.image(),
                                  {.consistent = consistent.view()});
  Pixels<int> confusion(2, 2);
  for (const auto [x, y] : positions(kSize))
    ++confusion.at(scene.visible.at(x, y), consistent.at(x, y) / 255);
  EXPECT_GT(confusion.at(0, 0), 4 * confusion.at(0, 1));
  EXPECT_GT(confusion.at(1, 1), 4 * confusion.at(1, 0));
}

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

TEST(Flow, VideoEqualsPairsAndStartsAgainAfterAResetOrANewSize) {
  const MovingScene scene = moving_scene({90, 70}, {1, 2}, {-4, 0});
  const Flow zero(90, 70, 2);
  Flow flow(90, 70, 2, 9);
  FlowEstimator estimator({}, kCpu);
  estimator.next(scene.first.image(), into(flow));
  EXPECT_TRUE(flow == zero);
  estimator.next(scene.second.image(), into(flow));
  EXPECT_TRUE(flow == flow_between(scene.first, scene.second));
  estimator.next(scene.first.image(), into(flow), FlowDirection::backward);
  EXPECT_TRUE(flow == flow_between(scene.first, scene.second));

  estimator.reset();
  estimator.next(scene.second.image(), into(flow));
  EXPECT_TRUE(flow == zero);
  estimator.next(Frame(5, 5).image(), {});
  estimator.next(scene.first.image(), into(flow));
  EXPECT_TRUE(flow == zero);
}

TEST(Flow, AnInitialFlowFindsMotionThatTheSearchCannot) {
  const MovingScene scene = moving_scene({900, 40}, {300, 0}, {300, 0});
  const Pixels<FlowVector> guess(900, 40, 1, {298, 1});
  Flow flow(900, 40, 2);
  FlowEstimator({}, kCpu).compute(scene.first.image(), scene.second.image(), into(flow),
                                  guess.view());
  EXPECT_LT(endpoint_error(scene, flow), 1);
  EXPECT_GT(endpoint_error(scene, flow_between(scene.first, scene.second)), 10);
}

TEST(Flow, EveryOptionChangesTheResult) {
  const MovingScene scene = moving_scene(kSize, {-3, 1}, {22, -13});
  const Flow plain = flow_between(scene.first, scene.second);
  const std::vector<void (*)(FlowOptions&)> changes{
      [](FlowOptions& o) { ++o.seed; },
      [](FlowOptions& o) { o.effort.color = !o.effort.color; },
      [](FlowOptions& o) { o.effort.blur = !o.effort.blur; },
      [](FlowOptions& o) { o.effort.finest_level = 2; },
      [](FlowOptions& o) { ++o.effort.search_level; },
      [](FlowOptions& o) { ++o.effort.median_level; },
      [](FlowOptions& o) { ++o.effort.node_spacing; },
      [](FlowOptions& o) { o.effort.rounds = 1; },
      [](FlowOptions& o) { o.effort.smoothness = 0; },
      [](FlowOptions& o) { ++o.effort.warps; },
      [](FlowOptions& o) { ++o.effort.finest_warps; },
      [](FlowOptions& o) { ++o.effort.relax_sweeps; }};
  for (size_t i = 0; i < changes.size(); ++i) {
    FlowOptions options;
    changes[i](options);
    EXPECT_FALSE(flow_between(scene.first, scene.second, options) == plain) << "change " << i;
  }
}

TEST(Flow, IsFiniteAtAnySizeAndForgetsTheLastCall) {
  std::vector<Size> sizes{{4000, 1}, {1, 4000}, {64, 32}, {65, 33}, {124, 60}, {125, 61}};
  for (const auto [x, y] : positions({34, 4})) sizes.push_back({x + 1, 1 + 11 * y});
  FlowEstimator reused({}, kCpu);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto [width, height] = sizes[i];
    const FlowOptions options{.effort = FlowEffort::of(kPresets[i % 3])};
    const Frame first = i % 4 == 3 ? Frame(width, height, 1, 255) : noise<uint8_t>(sizes[i], 3, 1);
    const Frame second = i % 2 == 1 ? Frame(width, height) : noise<uint8_t>(sizes[i], 3, 2);
    Flow flow(width, height, 2);
    reused.set_options(options);
    reused.compute(first.image(), second.image(), into(flow));
    ASSERT_TRUE(std::all_of(flow.values.begin(), flow.values.end(), [](float v) {
      return std::isfinite(v);
    })) << sizes[i];
    ASSERT_TRUE(flow == flow_between(first, second, options)) << sizes[i];
  }
}

TEST(Flow, BadArgumentsAreNamed) {
  FlowEstimator estimator({}, kCpu);
  const Frame frame(8, 6);
  const Pixels<FlowVector> small(4, 3);
  EXPECT_THAT([&] { estimator.compute(frame.image(), Frame(8, 7).image(), {}); },
              fails_with("the first frame is 8x6 but the second frame is 8x7"));
  EXPECT_THAT([&] { estimator.compute(frame.image(), frame.image(), {}, small.view()); },
              fails_with("the initial flow is 4x3"));
  EXPECT_THAT([&] { estimator.next(frame.image(), {.picture_range = NAN}); },
              fails_with("picture_range is nan"));
  FlowOptions options;
  options.effort.warps = 0;
  EXPECT_THAT([&] { estimator.set_options(options); }, fails_with("warps is 0"));
}

}  // namespace
}  // namespace cellular::testing
