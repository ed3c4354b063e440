// The interpolator against frames whose truth is known, and its kernels against their definitions.
#include "cellular/interpolation.h"

#include <algorithm>
#include <optional>

#include "flow/flows.h"
#include "flow/interpolation.h"
#include "support/bench.h"

namespace cellular::testing::flows {
namespace {

template <class T>
Pixels<T> between(const Pixels<T>& first, const Pixels<T>& second, double time,
                  Preset preset = kDefaultPreset) {
  Pixels<T> result(first.width, first.height, first.channels);
  FrameInterpolator({FlowEffort::of(preset)}, kCpu)
      .compute(first.image(), second.image(), time, FrameBuffer::of(result.image()));
  return result;
}

template <class A>
double mean_gap(const Pixels<A>& a, const Frame& b, double scale = 1) {
  double total = 0;
  for (size_t i = 0; i < a.values.size(); ++i) total += std::abs(a.values[i] / scale - b.values[i]);
  return total / static_cast<double>(a.values.size());
}

Frame scene_at(float time) {
  return moving_scene(kSize, {-4 * time, 2 * time}, {24 * time, -12 * time}).second;
}

TEST(Interpolation, FollowsAnObjectAndWhatItHidesAtAnyTime) {
  const std::array ends{scene_at(0), scene_at(1)};
  for (const float time : {0.25F, 0.5F}) {
    const Frame truth = scene_at(time);
    for (const Preset preset : kPresets) {
      EXPECT_LT(mean_gap(between(ends[0], ends[1], time, preset), truth),
                mean_gap(ends[0], truth) / 4)
          << name_of(preset) << time;
    }
  }
}

TEST(Interpolation, CopiesAtTheEndsAcrossACutAndWhereNothingMoves) {
  const Frame first = scene_at(0);
  const Frame second = scene_at(1);
  const Frame unrelated = noise<uint8_t>(kSize, 3, 1);
  EXPECT_TRUE(between(first, second, 0) == first);
  EXPECT_TRUE(between(first, second, 1) == second);
  EXPECT_TRUE(between(first, first, 0.3) == first);
  EXPECT_TRUE(between(first, unrelated, 0.5) == first);
  EXPECT_TRUE(between(first, unrelated, 0.6) == unrelated);
}

TEST(Interpolation, BlendsAFadeInProportion) {
  const auto dimmed = [](double share) {
    Frame frame = scene_at(0);
    for (uint8_t& value : frame.values) value = static_cast<uint8_t>(std::lround(value * share));
    return frame;
  };
  EXPECT_LT(mean_gap(between(dimmed(1), dimmed(0.6), 0.25), dimmed(0.9)), 1);
}

TEST(Interpolation, DeepGreyGivesTheSamePictureWithinItsOwnRange) {
  const std::array ends{gray_of(scene_at(0)), gray_of(scene_at(1))};
  const auto deep = [&](int end) {
    return computed<uint16_t>(kSize, 1,
                              [&](int x, int y, int) { return 16 * ends.at(end).at(x, y); });
  };
  const auto words = between(deep(0), deep(1), 0.5);
  EXPECT_LT(mean_gap(words, between(ends[0], ends[1], 0.5), 16), 0.8);
  EXPECT_LE(std::ranges::max(words.values),
            16 * std::max(std::ranges::max(ends[0].values), std::ranges::max(ends[1].values)));
}

TEST(Interpolation, OnVideoItFollowsAPanThatSpeedsUp) {
  const auto pan = [](float time) {
    const FlowVector shift{time * (time + 3), 0};
    return moving_scene(kSize, shift, shift).second;
  };
  FrameInterpolator interpolator({}, kCpu);
  Frame result = pan(0);
  for (const float time : {0.F, 1.F, 2.F}) {
    EXPECT_EQ(interpolator.next(pan(time).image()), time > 0);
    interpolator.draw(0.5, FrameBuffer::of(result.image()));
  }
  EXPECT_LT(mean_gap(result, pan(1.5F)), 0.85 * mean_gap(between(pan(1), pan(2), 0.5), pan(1.5F)));
  EXPECT_FALSE(interpolator.next(gray_of(pan(3)).image()));
}

TEST(Interpolation, BadArgumentsAreNamed) {
  const Frame frame = scene_at(0);
  EXPECT_THAT([&] { between(frame, frame, 1.5); }, fails_with("time"));
  EXPECT_THAT([&] { between(frame, frame, NAN); }, fails_with("time"));
  EXPECT_THAT([&] { between(frame, gray_of(frame), 0.5); }, fails_with("same format"));
  EXPECT_THAT([&] { between(frame, frame, 0.5, Preset::reference); }, fails_with("robust model"));
  EXPECT_THAT([&] { FrameInterpolator({}, kCpu).draw(0.5, FrameBuffer::of(frame.image())); },
              fails_with("no frame"));
  EXPECT_THAT([&] { FrameInterpolator({}, kCpu).compute(frame.image(), frame.image(), 0.5, {}); },
              fails_with("the result"));
}

// All motions lead to whole pixels, where interpolation is exact.
class InterpolationKernels : public ::testing::Test {
 protected:
  static constexpr Size kHalf{37, 14};

  FlowingPair pair_on(Bench& on) const {
    const Plane<uint8_t> both = on.plane(grey_);
    return {{both, both.layer(1)}, on.plane(field_), 0.25F};
  }
  Position moved(int x, int y, int guess, int frame, int scale = 1) const {
    const auto step = [&](int c) {
      return guess == 4 ? 0
                        : static_cast<int>(motions_.at(x / scale, y / scale, 2 * guess + c) *
                                           scale * (frame - 0.25));
    };
    return {x + step(0), y + step(1)};
  }

  Pixels<uint8_t> grey_ = uniform<uint8_t>(kHalf, 2, 0, 90, 1);
  Pixels<float> field_ = uniform<float>(kHalf, 4, -1, 1, 2, 4);
  Pixels<float> motions_ = uniform<float>(kHalf, 8, -1, 1, 3, 4);
};

TEST_F(InterpolationKernels, EachPixelGetsTheFlowOfItsCheapestClaimant) {
  const std::vector<Position> all = positions(kHalf);
  const auto claimant = [&](int x, int y, int way) {
    std::optional<std::pair<int, Position>> best;
    for (const auto [i, j] : all) {
      const auto u = static_cast<int>(field_.at(i, j, 2 * way));
      const auto v = static_cast<int>(field_.at(i, j, 2 * way + 1));
      if (i + u * (1 + 2 * way) / 4 != x || j + v * (1 + 2 * way) / 4 != y) continue;
      const Position to{std::clamp(i + u, 0, kHalf.width - 1),
                        std::clamp(j + v, 0, kHalf.height - 1)};
      const bool returns =
          field_.at(to.x, to.y, 2 - 2 * way) == -u && field_.at(to.x, to.y, 3 - 2 * way) == -v;
      int cost = (returns ? 0 : 24) + 3 * (10 - abs(u) - abs(v));
      for (const int dx : {-1, 0, 1})
        cost += abs(grey_.clamped(i + dx, j, way) - grey_.clamped(to.x + dx, to.y, 1 - way));
      if (!best || cost < best->first) best = {cost, {i, j}};
    }
    return best;
  };
  const auto expected = computed<float>(kHalf, 8, [&](int x, int y, int layer) {
    int way = layer / 2 % 2;
    Position from{x, y};
    if (layer < 4) {
      if (!claimant(x, y, way)) way = 1 - way;
      if (const auto best = claimant(x, y, way)) from = best->second;
    }
    return field_.at(from.x, from.y, 2 * way + layer % 2) * (1 - 2 * way);
  });
  for (Bench& on : benches()) {
    const auto claims =
        on.plane(Pixels<int64_t>(kHalf.width, kHalf.height, 2, CarryFlow::kUnclaimed));
    const GuessMotions guess{pair_on(on), claims, on.blank<float>(kHalf, 8)};
    on.launch(CarryFlow{guess.pair, claims}, kHalf, 2);
    on.launch(guess, kHalf, 2);
    EXPECT_TRUE(on.holds(guess.motions, expected));
  }
}

TEST_F(InterpolationKernels, AGuessIsTriedInBothFramesAndWeighedByTheGapAndTheirAgreement) {
  const auto trials = computed<uint8_t>(kHalf, 15, [&](int x, int y, int layer) {
    const int guess = layer / 3;
    const auto grey = [&](int frame) {
      return grey_.clamped(moved(x, y, guess, frame).x, moved(x, y, guess, frame).y, frame);
    };
    if (layer % 3 == 0) return std::min(4. * abs(grey(0) - grey(1)), 255.);
    const int frame = layer % 3 - 1;
    const Position at = moved(x, y, guess, frame);
    if (at.x < 0 || at.x >= kHalf.width || at.y < 0 || at.y >= kHalf.height) return 0.;
    double miss = 0;
    double tolerance = 0.5;
    for (const int c : {0, 1}) {
      const double motion = guess == 4 ? 0 : motions_.at(x, y, 2 * guess + c);
      miss += std::abs(field_.at(at.x, at.y, 2 * frame + c) * (1 - 2 * frame) - motion);
      tolerance += 0.05 * std::abs(motion);
    }
    return 25 + 230 / (1 + std::pow(miss / tolerance, 2));
  });
  const auto weights = computed<double>(kHalf, 10, [&](int x, int y, int layer) {
    const auto mean = [&](int part, int reach) {
      double total = 0;
      for (const auto [i, j] : positions({3, 3}))
        total += trials.clamped(x + (i - 1) * reach, y + (j - 1) * reach, layer / 2 * 3 + part);
      return total / 9;
    };
    const std::array shares{0.75 * (mean(1, 1) + 1), 0.25 * (mean(2, 1) + 1)};
    return std::array{1., 1., 2., 2., 0.4}.at(layer / 2) / (3 + (mean(0, 1) + mean(0, 2)) / 8) *
           shares.at(layer % 2) / (shares[0] + shares[1]);
  });
  for (Bench& on : benches()) {
    const TryGuesses trying{pair_on(on), on.plane(motions_), on.blank<uint8_t>(kHalf, 15)};
    on.launch(trying, kHalf, 5);
    EXPECT_TRUE(on.holds(trying.trials, trials, 1));
    const WeighGuesses weigh{on.plane(trials), 0.25F, on.array<Kinship>({Kinship{{1, 1}, {1, 1}}}),
                             on.blank<float>(kHalf, 10)};
    on.launch(weigh, kHalf, 5);
    EXPECT_TRUE(on.holds(weigh.weights, weights, 1e-6));
  }
}

TEST_F(InterpolationKernels, AnAccelerationFadesAsItGrowsUnlikely) {
  const auto expected = computed<double>(kHalf, 2, [&](int x, int y, int c) {
    const auto change = [&](int axis) { return field_.at(x, y, axis) + field_.at(x, y, 2 + axis); };
    const double likely = 2 + (std::abs(field_.at(x, y, 0)) + std::abs(field_.at(x, y, 1))) / 2;
    return change(c) / (1 + std::pow((std::abs(change(0)) + std::abs(change(1))) / likely, 4));
  });
  for (Bench& on : benches()) {
    const Plane<float> field = on.plane(field_);
    const FindAcceleration find{field, field.layer(2), on.blank<float>(kHalf, 2)};
    on.launch(find, kHalf, 2);
    EXPECT_TRUE(on.holds(find.acceleration, expected, 1e-5));
  }
}

TEST_F(InterpolationKernels, TheBlendIsTheWeightedMeanOfWhatTheGuessesFetch) {
  constexpr Size kFull{73, 28};
  const auto frames = uniform<uint8_t>(kFull, 2, 0, 255, 4);
  const auto weights = uniform<float>(kHalf, 10, 1, 9, 5);
  const auto expected = computed<double>(kFull, 1, [&](int x, int y, int) {
    std::array<double, 2> sums{};
    for (int i = 0; i < 10; ++i) {
      const Position at = moved(x, y, i / 2, i % 2, 2);
      sums = {sums[0] + weights.at(x / 2, y / 2, i) * frames.clamped(at.x, at.y, i % 2),
              sums[1] + weights.at(x / 2, y / 2, i)};
    }
    return sums[0] / sums[1];
  });
  for (Bench& on : benches()) {
    const Plane<uint8_t> bytes = on.plane(frames);
    const Plane<float> floats = on.plane(
        computed<float>(kFull, 2, [&](int x, int y, int c) { return frames.at(x, y, c); }));
    BlendGuesses blend{{ChannelCopy{bytes, {}}, ChannelCopy{bytes.layer(1), {}}},
                       {on.plane(motions_), on.plane(weights)},
                       {},
                       0.25F,
                       {2, 2},
                       {on.blank<uint8_t>(kFull), {}}};
    on.launch(blend, kFull);
    EXPECT_TRUE(on.holds(blend.result.bytes, expected, 0.501));
    blend.frames = {ChannelCopy{{}, floats}, ChannelCopy{{}, floats.layer(1)}};
    blend.result = {{}, on.blank<float>(kFull)};
    on.launch(blend, kFull);
    EXPECT_TRUE(on.holds(blend.result.floats, expected, 1e-3));
  }
}

}  // namespace
}  // namespace cellular::testing::flows
