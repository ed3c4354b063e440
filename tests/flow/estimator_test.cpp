#include "flow/flows.h"

namespace cellular::testing::flows {
namespace {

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

TEST(Flow, FindsAnObjectThatMovesSeveralPixelsOfTheSmallestLevel) {
  const MovingScene scene = moving_scene({400, 240}, {}, {36, -20});
  for (const Preset preset : kPresets) {
    for (uint32_t seed = 0; seed < 5; ++seed) {
      const Flow flow =
          flow_between(scene.first, scene.second, {.seed = seed, .effort = FlowEffort::of(preset)});
      EXPECT_NEAR(flow.at(200, 120, 0), 36, 1) << name_of(preset) << ", seed " << seed;
    }
  }
}
TEST(Flow, WhatAFastObjectHidesKeepsTheBackgroundsMotion) {
  for (const FlowVector pan : {FlowVector{0, 0}, FlowVector{-14, 6}}) {
    const MovingScene scene = moving_scene({400, 240}, pan, {pan.u + 36, pan.v - 20});
    const Flow flow =
        flow_between(scene.first, scene.second, {.effort = FlowEffort::of(Preset::quality)});
    std::array<int, 2> counts{};
    for (const auto [x, y] : positions({340, 200})) {
      if (scene.visible.at(x + 30, y + 20) != 0) continue;
      ++counts[std::hypot(flow.at(x + 30, y + 20, 0) - pan.u, flow.at(x + 30, y + 20, 1) - pan.v) <
                       10
                   ? 1
                   : 0];
    }
    EXPECT_GT(counts[1], 5 * counts[0]) << pan.u;
  }
}

TEST(Flow, FindsSmallFastThingsAndAStillCaption) {
  MovingScene scene = moving_scene({480, 240}, {3, -2}, {3, -2});
  const Frame other = moving_scene({480, 240}, {}, {}, 5).first;
  struct Thing {
    Position at;
    Size size;
    Position motion;
  };
  const std::array things{
      Thing{{70, 70}, {24, 24}, {43, -31}}, Thing{{191, 101}, {24, 24}, {-15, 57}},
      Thing{{394, 150}, {24, 24}, {-58, -9}}, Thing{{40, 212}, {300, 10}, {0, 0}}};
  for (const auto& [at, size, motion] : things) {
    for (const auto [i, y] : positions({3 * size.width, size.height})) {
      scene.first.at(at.x + i / 3, at.y + y, i % 3) =
          scene.second.at(at.x + motion.x + i / 3, at.y + motion.y + y, i % 3) =
              255 - other.at(at.x + i / 3, y, i % 3) / 2;
    }
  }
  for (const Preset preset : {Preset::balanced, Preset::quality}) {
    const Flow flow = flow_between(scene.first, scene.second, {.effort = FlowEffort::of(preset)});
    for (const Thing& thing : things) {
      const std::vector<Position> inner = positions({thing.size.width - 4, thing.size.height - 4});
      const auto found = std::ranges::count_if(inner, [&](Position each) {
        const auto part = [&](int c) {
          return flow.at(thing.at.x + 2 + each.x, thing.at.y + 2 + each.y, c);
        };
        return std::hypot(part(0) - thing.motion.x, part(1) - thing.motion.y) < 2;
      });
      EXPECT_GT(found, 0.8 * inner.size()) << name_of(preset) << " at " << thing.at.x;
    }
  }
}

TEST(Flow, WhatLeavesTheFrameInAZoomKeepsZooming) {
  constexpr double kZoom = 0.14;
  const Frame first = moving_scene({400, 300}, {}, {}).first;
  Frame second = first;
  const auto source = [](int at, int middle) {
    return static_cast<int>(std::lround(middle + (at - middle) / (1 + kZoom)));
  };
  for (const auto [i, y] : positions({3 * 400, 300}))
    second.at(i / 3, y, i % 3) = first.at(source(i / 3, 200), source(y, 150), i % 3);
  const Flow flow = flow_between(first, second);
  double error = 0;
  for (int y = 0; y < 300; ++y) {
    error +=
        (std::abs(flow.at(2, y, 0) + 198 * kZoom) + std::abs(flow.at(397, y, 0) - 197 * kZoom)) /
        600;
  }
  // The flow of the last pixels that stay in view would be off by 3.2.
  EXPECT_LT(error, 1.2);
}

TEST(Flow, ADarkSmoothPictureAfterBlackIsACut) {
  const Frame black(kSize.width, kSize.height, 3);
  Frame dark = black;
  for (const auto [i, y] : positions({3 * kSize.width, kSize.height}))
    dark.at(i / 3, y, i % 3) = static_cast<uint8_t>(10 + y / 16);
  FlowEstimator estimator({}, kCpu);
  estimator.compute(black.image(), dark.image(), {});
  EXPECT_TRUE(estimator.is_cut());
}

TEST(Flow, BarsOfAnyShadeHideNoCutAndMakeNone) {
  constexpr Size kSize{480, 270};
  const MovingScene scene = moving_scene(kSize, {-3, 1}, {6, -2});
  const Frame other = moving_scene(kSize, {}, {1000, 0}, 2).second;
  for (const auto& [bars, shade] : {std::pair{Size{164, 0}, 0}, {{0, 70}, 16}, {{90, 50}, 200}}) {
    const auto shown = [bars = bars, shade = shade](Frame frame) {
      for (const auto [i, y] : positions({3 * frame.width, frame.height})) {
        if (min(i / 3, frame.width - 1 - i / 3) < bars.width ||
            min(y, frame.height - 1 - y) < bars.height)
          frame.at(i / 3, y, i % 3) = static_cast<uint8_t>(shade);
      }
      return frame;
    };
    for (const Preset preset : kPresets) {
      FlowEstimator estimator({.effort = FlowEffort::of(preset)}, kCpu);
      estimator.compute(shown(scene.first).image(), shown(scene.second).image(), {});
      EXPECT_FALSE(estimator.is_cut()) << shade << ' ' << name_of(preset);
      estimator.next(shown(other).image(), {});
      EXPECT_TRUE(estimator.is_cut()) << shade << ' ' << name_of(preset);
    }
  }
}

TEST(Flow, IsSureOfWhatIsRightAndOfNothingAtACut) {
  const MovingScene scene = moving_scene({400, 240}, {-3, 1}, {36, -20});
  for (const Preset preset : kPresets) {
    FlowEstimator estimator({.effort = FlowEffort::of(preset)}, kCpu);
    Flow flow(400, 240, 2);
    Frame confidence(400, 240);
    FlowOutputs outputs = into(flow);
    outputs.confidence = confidence.view();
    estimator.compute(scene.first.image(), scene.second.image(), outputs);
    EXPECT_FALSE(estimator.is_cut());
    EXPECT_TRUE(flow == flow_between(scene.first, scene.second, estimator.options()));
    std::array<int, 2> sure{};  // Wrong, and right.
    for (const auto [x, y] : positions({400, 240})) {
      const FlowVector truth = scene.motion.at(x, y);
      if (confidence.at(x, y) >= 230)
        ++sure.at(std::hypot(flow.at(x, y, 0) - truth.u, flow.at(x, y, 1) - truth.v) <= 2 ? 1 : 0);
    }
    EXPECT_GT(sure[1], 0.5 * 400 * 240) << name_of(preset);
    EXPECT_LT(sure[0], 0.01 * sure[1]) << name_of(preset);

    estimator.next(noise<uint8_t>({400, 240}, 3, 1).image(), outputs);
    EXPECT_TRUE(estimator.is_cut()) << name_of(preset);
    EXPECT_EQ(std::ranges::max(confidence.values), 0);
    const Frame black(400, 240, 3);
    estimator.compute(black.image(), black.image(), outputs);
    EXPECT_FALSE(estimator.is_cut());
  }
}

TEST(Flow, ToleratesAChangeOfExposure) {
  const MovingScene scene = moving_scene(kSize, {2.3F, -1.6F}, {2.3F, -1.6F});
  for (const auto& [gain, offset] : {std::pair{0.5, 0.}, {0.8, 45.}}) {
    Frame second = scene.second;
    for (uint8_t& value : second.values)
      value = static_cast<uint8_t>(std::lround(value * gain + offset));
    for (const Preset preset : kPresets) {
      const Flow flow = flow_between(scene.first, second, {.effort = FlowEffort::of(preset)});
      EXPECT_LT(endpoint_error(scene, flow), 0.16) << name_of(preset) << ", gain " << gain;
    }
  }
}

TEST(Flow, SixteenBitsGiveTheResultOfEightHoweverManyAreInUseDespiteAHotPixel) {
  const MovingScene scene = moving_scene({90, 70}, {1, 2}, {-4, 0});
  std::array<Frame, 2> grey{gray_of(scene.first), gray_of(scene.second)};
  grey[1].values[0] = 255;
  for (const int shift : {0, 2, 4, 8}) {
    std::array<Pixels<uint16_t>, 2> deep;
    for (const int i : {0, 1}) {
      deep[i] = {90, 70};
      for (const auto [x, y] : positions({90, 70})) deep[i].at(x, y) = grey[i].at(x, y) << shift;
    }
    deep[1].values[0] = 65535;
    Flow flow(90, 70, 2);
    FlowEstimator({}, kCpu).compute(deep[0].image(), deep[1].image(), into(flow));
    EXPECT_TRUE(flow == flow_between(grey[0], grey[1])) << shift;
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

TEST(Flow, FindsAShiftInThinAndTinyFrames) {
  for (const auto& [size, shift] : {std::pair<Size, FlowVector>{{300, 16}, {5, 0}},
                                    {{300, 23}, {1, -1}},
                                    {{300, 8}, {-14, 0}},
                                    {{12, 200}, {1, 5}},
                                    {{20, 20}, {-3, 1}},
                                    {{300, 30}, {25, 2}}}) {
    const MovingScene scene = moving_scene(size, shift, shift);
    for (const Preset preset : kPresets) {
      const Flow flow = flow_between(scene.first, scene.second, {.effort = FlowEffort::of(preset)});
      EXPECT_LT(endpoint_error(scene, flow), 0.3) << size << ' ' << name_of(preset);
    }
  }
}

Frame grainy(uint32_t seed) {
  Frame frame = noise<uint8_t>(kSize, 3, seed);
  for (uint8_t& value : frame.values) value = 20 + value / 32;
  return frame;
}

TEST(Flow, RestsAndFailsTheMaskWhereThereIsNothingToMatch) {
  const Frame picture = moving_scene(kSize, {}, {}).first;
  const Frame black(kSize.width, kSize.height, 3);
  const std::vector<std::array<Frame, 2>> pairs{{black, picture},
                                                {picture, black},
                                                {black, black},
                                                {grainy(1), picture},
                                                {grainy(1), grainy(2)}};
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const Preset preset : kPresets) {
      Flow flow(kSize.width, kSize.height, 2);
      Frame mask(kSize.width, kSize.height);
      FlowOutputs outputs = into(flow);
      outputs.consistent = mask.view();
      FlowEstimator({.effort = FlowEffort::of(preset)}, kCpu)
          .compute(pairs[i][0].image(), pairs[i][1].image(), outputs);
      EXPECT_EQ(std::ranges::count(flow.values, 0), flow.values.size()) << i << name_of(preset);
      EXPECT_EQ(std::ranges::max(mask.values), 0) << i << name_of(preset);
    }
  }
}

TEST(Flow, TheMaskFailsWhereOneFrameIsCovered) {
  MovingScene scene = moving_scene(kSize, {2, 1}, {2, 1});
  std::fill_n(scene.second.values.begin(), 80 * kSize.width * 3, 0);
  Frame mask(kSize.width, kSize.height);
  FlowEstimator({}, kCpu).compute(scene.first.image(), scene.second.image(),
                                  {.consistent = mask.view()});
  EXPECT_EQ(*std::max_element(&mask.at(0, 0), &mask.at(0, 50)), 0);
  EXPECT_GT(std::count(&mask.at(0, 110), &mask.at(0, 190), 255), 0.95 * 80 * kSize.width);
}

TEST(Flow, ASmallThingKeepsItsMotionOnABackgroundOfMereNoise) {
  std::array frames{grainy(1), grainy(2)};
  for (const auto [x, y] : positions({3 * 12, 12})) {
    for (const int i : {0, 1}) frames[i].at(100 + 4 * i + x / 3, 90 + y, x % 3) = 200;
  }
  EXPECT_NEAR(flow_between(frames[0], frames[1]).at(106, 96, 0), 4, 0.5);
}

TEST(Flow, AnInitialFlowLeadsToAVeryLongMotion) {
  const MovingScene scene = moving_scene({900, 40}, {300, 0}, {300, 0});
  const Pixels<FlowVector> guess(900, 40, 1, {298, 1});
  Flow flow(900, 40, 2);
  FlowEstimator({}, kCpu).compute(scene.first.image(), scene.second.image(), into(flow),
                                  guess.view());
  EXPECT_LT(endpoint_error(scene, flow), 1);
}

TEST(Flow, AWrongInitialFlowDoesNoHarm) {
  const Frame frame = moving_scene(kSize, {}, {}).first;
  for (const FlowVector wrong : {FlowVector{9, 4}, FlowVector{200, 0}, FlowVector{3e4, 3e4}}) {
    const Pixels<FlowVector> guess(kSize.width, kSize.height, 1, wrong);
    Flow flow(kSize.width, kSize.height, 2);
    FlowEstimator({}, kCpu).compute(frame.image(), frame.image(), into(flow), guess.view());
    EXPECT_THAT(flow.values, ::testing::Each(0)) << wrong.u;
  }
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
      [](FlowOptions& o) { ++o.effort.keypoint_level; },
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
    const Frame first = i % 4 == 3 ? Frame(width, height, 3, 255) : noise<uint8_t>(sizes[i], 3, 1);
    const Frame second = i % 2 == 1 ? Frame(width, height, 3) : noise<uint8_t>(sizes[i], 3, 2);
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
  EXPECT_THAT([&] { estimator.compute(frame.image(), Frame(8, 6, 3).image(), {}); },
              fails_with("the first frame is gray8 but the second frame is rgb"));
  EXPECT_THAT([&] { estimator.next(frame.image(), {.style = FlowStyle{2}}); },
              fails_with("style is 2"));
  FlowOptions options;
  options.effort.warps = -1;
  EXPECT_THAT([&] { estimator.set_options(options); }, fails_with("warps is -1"));
}

}  // namespace
}  // namespace cellular::testing::flows
