// The flow's kernels before and after its searches, against their definitions.
#include <algorithm>
#include <array>
#include <numbers>

#include "flow/correlation.h"
#include "flow/delivery.h"
#include "flow/field.h"
#include "flow/occlusion.h"
#include "flow/published.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{71, 37};

TEST(FlowSteps, AFramesColoursAreBlueAndRedLessGreen) {
  const auto rgb = uniform<uint8_t>({3 * kSize.width, kSize.height}, 1, 0, 255, 1);
  const auto expected = computed<uint8_t>(kSize, 2, [&](int x, int y, int c) {
    return std::clamp(128 + rgb.at(3 * x + 2 - 2 * c, y) - rgb.at(3 * x + 1, y), 0, 255);
  });
  for (Bench& on : benches()) {
    const Frame frame{Frame::Layout::packed, kSize.width, kSize.height, {on.plane(rgb)}};
    const Plane<uint8_t> channels = on.blank<uint8_t>(kSize, 3);
    on.launch(ImportFrame{frame, channels, Channels::luma_and_colour}, kSize);
    EXPECT_TRUE(on.holds(channels.layer(1), expected));
  }
}

TEST(FlowSteps, FeaturesAreTheColoursAndTheAmplifiedDerivatives) {
  constexpr int kMargin = FlowFeatures::kMargin;
  constexpr Size kTall{kSize.width, kSize.height + 2 * kMargin};
  const auto channels = uniform<uint8_t>(kSize, 3, 120, 125, 1);
  const auto expected = computed<int32_t>(kTall, 2, [&](int x, int row, int layer) {
    const int y = std::clamp(row - kMargin, 0, kSize.height - 1);
    const auto luma = [&](int dx, int dy) { return channels.clamped(x + dx, y + dy); };
    const int blue = channels.at(x, y, 1);
    const int red = channels.at(x, y, 2);
    const std::array<int, 4> guide{luma(0, 0), luma(0, 0), blue, red};
    const std::array texture{
        128 + 60 * (luma(1, 0) - luma(-1, 0)), 128 + 60 * (luma(0, 1) - luma(0, -1)),
        128 + 40 * (4 * luma(0, 0) - luma(1, 0) - luma(-1, 0) - luma(0, 1) - luma(0, -1)),
        (1024 + 2 * luma(0, 0) + 24 * (red - blue)) / 16};
    uint32_t word = 0;
    for (int i = 3; i >= 0; --i)
      word = word << 8 | std::clamp(layer == 0 ? guide[i] : texture[i], 0, 255);
    return word;
  });
  for (Bench& on : benches()) {
    const Plane<int32_t> both = on.blank<int32_t>(kTall, 2);
    const auto inner = [&](int layer) {
      return Plane<int32_t>{both.layer(layer).row(kMargin), kSize.width, kSize.height, both.pitch};
    };
    on.launch(DescribeFrames{{{{on.plane(channels), inner(0), inner(1)}, {}}}, true}, kTall);
    EXPECT_TRUE(on.holds(both, expected));
  }
}

TEST(FlowSteps, AFieldStartsFromTheGuessAtEachPixelsMiddleOrFromZeroWhereThatIsUnknown) {
  constexpr Size kHalf{36, 19};
  auto vectors = uniform<float>({2 * kSize.width, kSize.height}, 1, -50, 50, 2);
  vectors.at(2, 1) = 1e9;
  vectors.at(7, 3) = NAN;
  const auto expected = computed<float>(kHalf, 4, [&](int x, int y, int layer) {
    const float value =
        vectors.clamped(2 * std::min(2 * x + 1, kSize.width - 1) + layer % 2, 2 * y + 1);
    return std::abs(value) <= 50 ? value / (layer < 2 ? -2.F : 2.F) : 0;
  });
  for (Bench& on : benches()) {
    const Plane<float> field = on.blank<float>(kHalf, 4);
    on.launch(StartField{{on.plane(vectors).corner(kSize.width, kSize.height), 0, 1}, field, 1},
              kHalf, 4);
    EXPECT_TRUE(on.holds(field, expected));
  }
}

class FlowCorrelation : public ::testing::Test {
 protected:
  Position match_of(int x, int y) const {
    return {static_cast<int>(std::floor(x + 0.5 + field_.at(x, y, 0))),
            static_cast<int>(std::floor(y + 0.5 + field_.at(x, y, 1)))};
  }

  // The gradients' product, and each one's square.
  std::array<int, 3> products(int x, int y, int steepest) const {
    const auto gradient = [&](Position at, int frame, int dx, int dy) {
      at = {std::clamp(at.x, 0, kSize.width - 1), std::clamp(at.y, 0, kSize.height - 1)};
      return std::clamp(
          grey_.clamped(at.x + dx, at.y + dy, frame) - grey_.clamped(at.x - dx, at.y - dy, frame),
          -steepest, steepest);
    };
    std::array<int, 3> sums{};
    for (const int axis : {0, 1}) {
      const int a = gradient({x, y}, 0, 1 - axis, axis);
      const int b = gradient(match_of(x, y), 1, 1 - axis, axis);
      sums = {sums[0] + a * b, sums[1] + a * a, sums[2] + b * b};
    }
    return sums;
  }

  MatchedFrames frames_on(Bench& on) const {
    const Plane<uint8_t> both = on.plane(grey_);
    return {{both, both.layer(1)}, on.plane(field_), 0};
  }

  Pixels<uint8_t> first_ = uniform<uint8_t>(kSize, 1, 0, 20, 5);
  Pixels<uint8_t> grey_ = computed<uint8_t>(
      kSize, 2, [&](int x, int y, int frame) { return first_.clamped(x - frame, y - frame); });
  Pixels<float> field_ = uniform<float>(kSize, 2, 1, 7, 6, 0.25);
};

TEST_F(FlowCorrelation, FramesAreRelatedIfASampleOfTheirGradientsCorrelates) {
  std::array<double, 3> sums{};
  for (const auto [x, y] : positions(kSize)) {
    const Position to = match_of(x, y);
    if (x % 2 != 0 || to.x >= kSize.width || to.y >= kSize.height) continue;
    for (int i = 0; i < 3; ++i) sums[i] += products(x, y, CorrelateFrames::kSteepest)[i];
  }
  const auto correlation = static_cast<float>(sums[0] / std::sqrt(sums[1] * sums[2]));
  for (Bench& on : benches()) {
    for (const float margin : {-1e-4F, 1e-4F}) {
      auto* const related = on.array<Kinship>({Kinship{{9, 9}, {9, 9}}});
      on.launch(CorrelateFrames{{frames_on(on), {}}, correlation + margin, related});
      EXPECT_EQ(on.executor->download(related).correlate[0], margin < 0 ? 1 : 0) << on.name;
      EXPECT_EQ(on.executor->download(related).have_picture[0], 1) << on.name;
    }
  }
}

TEST_F(FlowCorrelation, EachPixelsGradientIsMultipliedByItsMatchs) {
  const auto expected =
      computed<int32_t>(kSize, 3, [&](int x, int y, int i) { return products(x, y, 255)[i]; });
  for (Bench& on : benches()) {
    const Plane<int32_t> found = on.blank<int32_t>(kSize, 3);
    on.launch(MultiplyGradients{frames_on(on), found, nullptr}, kSize);
    EXPECT_TRUE(on.holds(found, expected));
  }
}

TEST_F(FlowCorrelation, AGradeCountsTheThresholdsThatAWindowsCorrelationMisses) {
  const auto terms = computed<int32_t>(
      kSize, 3, [&](int x, int y, int i) { return i == 0 ? 2 * x - 40 + first_.at(x, y) : 101; });
  for (const int related : {0, 1}) {
    const auto expected = computed<int32_t>(kSize, 1, [&](int x, int y, int) {
      double correlation = 0;
      for (const auto [i, j] : positions({7, 7}))
        correlation += terms.clamped(x + i - 3, y + j - 3) / (49. * 101);
      return std::ranges::count_if(related != 0 ? std::vector{0.4} : std::vector{0.6, 0.9},
                                   [&](double least) { return correlation < least; });
    });
    for (Bench& on : benches()) {
      const Plane<int32_t> grades = on.blank<int32_t>(kSize);
      on.launch(GradeCorrelation{on.plane(terms), on.array<Kinship>({Kinship{{0, related}, {}}}),
                                 true, grades},
                kSize);
      EXPECT_TRUE(on.holds(grades, expected));
    }
  }
}

TEST_F(FlowCorrelation, BetweenUnrelatedFramesOnlyWellMatchedOrShortMotionStays) {
  const auto grades = uniform<int32_t>({36, 19}, 1, 0, 2, 7);
  const auto expected = computed<float>(kSize, 2, [&](int x, int y, int c) {
    const int grade = grades.at(x / 2, y / 2);
    const bool stays = grade == 0 || (grade == 1 && field_.at(x, y, 0) + field_.at(x, y, 1) <= 2);
    return stays ? field_.at(x, y, c) : 0;
  });
  for (Bench& on : benches()) {
    for (const int related : {0, 1}) {
      const Plane<float> field = on.plane(field_);
      on.launch(ZeroUnmatchedFlow{on.array<Kinship>({Kinship{{related, 0}, {}}}), on.plane(grades),
                                  1, field, 2},
                {kSize.height, 1});
      EXPECT_TRUE(on.holds(field, related != 0 ? field_ : expected));
    }
  }
}

TEST_F(FlowCorrelation, TheCuesOfErrorFollowTheirDefinitions) {
  const auto failed = uniform<int32_t>(kSize, 1, 0, 1, 11);
  const auto expected = computed<double>(kSize, 7, [&](int x, int y, int layer) {
    const auto flow = [&](int dx, int dy, int c) { return field_.clamped(x + dx, y + dy, c); };
    const Position match{std::min(match_of(x, y).x, kSize.width - 1),
                         std::min(match_of(x, y).y, kSize.height - 1)};
    double bend = 0;
    std::array<double, 3> lengths{};  // Of the gradient, its match's, and their difference.
    for (const int axis : {0, 1}) {
      const auto rise = [&](Position at, int frame) {
        return grey_.clamped(at.x + 1 - axis, at.y + axis, frame) -
               grey_.clamped(at.x - 1 + axis, at.y - axis, frame);
      };
      lengths = {lengths[0] + abs(rise({x, y}, 0)), lengths[1] + abs(rise(match, 1)),
                 lengths[2] + abs(rise({x, y}, 0) - rise(match, 1))};
      for (const int c : {0, 1})
        bend += std::abs(flow(1 - axis, axis, c) + flow(axis - 1, -axis, c) - 2 * flow(0, 0, c));
    }
    const bool leaves = x + flow(0, 0, 0) > kSize.width - 1 || y + flow(0, 0, 1) > kSize.height - 1;
    const std::array<double, 7> values{255,
                                       255. * failed.at(x, y),
                                       48 * bend,
                                       2 * (flow(0, 0, 0) + flow(0, 0, 1)),
                                       255 * lengths[2] / (lengths[0] + lengths[1] + 3),
                                       255 * 3 / (lengths[0] + 3),
                                       leaves ? 255. : 0};
    return std::min(values.at(layer), 255.) - 0.5;
  });
  for (Bench& on : benches()) {
    const FoundFlow found{on.plane(field_),
                          false,
                          on.plane(failed),
                          0,
                          on.plane(failed),
                          0,
                          on.array<Kinship>({Kinship{{1, 0}, {1, 1}}})};
    const FindFlowCues cues{found, frames_on(on).grey, on.blank<uint8_t>(kSize, 7)};
    on.launch(cues, kSize);
    EXPECT_TRUE(on.holds(cues.planes, expected, 0.501));
  }
}

TEST(FlowSteps, DeliveryInterleavesTheVectorsAndMarksWhatPassedBothChecks) {
  const auto field = uniform<float>(kSize, 2, -99, 99, 8);
  const auto failed = uniform<int32_t>({36, 19}, 1, 0, 1, 9);
  const auto unmatched = uniform<int32_t>({18, 10}, 1, 0, 2, 10);
  constexpr Size kPairs{2 * kSize.width, kSize.height};
  for (Bench& on : benches()) {
    const DeliverFlow kernel{{on.plane(field), false, on.plane(failed), 1, on.plane(unmatched), 2},
                             on.blank<float>(kPairs),
                             on.blank<uint8_t>(kSize)};
    on.launch(kernel, kSize);
    EXPECT_TRUE(on.holds(kernel.vectors, computed<float>(kPairs, 1, [&](int x, int y, int) {
                           return field.at(x / 2, y, x % 2);
                         })));
    EXPECT_TRUE(on.holds(kernel.consistent, computed<uint8_t>(kSize, 1, [&](int x, int y, int) {
                           return failed.at(x / 2, y / 2) + unmatched.at(x / 4, y / 4) == 0 ? 255
                                                                                            : 0;
                         })));
  }
}

TEST(FlowSteps, PublishedLabelsAreTheNearestEighthsInRangeOrZeroForEqualFrames) {
  const auto field = uniform<float>(kSize, 4, -200, 200, 11, 1. / 32);
  const auto expected = computed<float>(kSize, 4, [&](int x, int y, int c) {
    return std::clamp(std::round(8 * field.at(x, y, c)) / 8, -5.F, 5.F);
  });
  for (Bench& on : benches()) {
    const Plane<Label> labels = on.blank<Label>(kSize, 2);
    const Plane<float> back = on.blank<float>(kSize, 4);
    on.launch(LabelsFromField{on.plane(field), {labels, -40, 40, 0, nullptr}}, kSize, 2);
    for (const int64_t energy : {1, 0}) {
      on.launch(ZeroIfFramesMatch{on.array<int64_t>({energy}), labels}, kSize, 2);
      on.launch(FieldFromLabels{labels, back}, kSize, 2);
      EXPECT_TRUE(
          on.holds(back, energy > 0 ? expected : Pixels<float>(kSize.width, kSize.height, 4)));
    }
  }
}

TEST(FlowSteps, ThePublishedFillIsTheWeightedMedianOfTheNearestWindowThatHasPassingPixels) {
  constexpr Size kStrip{40, 5};
  const auto field = uniform<float>(kStrip, 2, -99, 99, 12, 1. / 8);
  const auto rgb = uniform<uint8_t>(kStrip, 3, 0, 20, 13);
  const auto failed = computed<int32_t>(
      kStrip, 1, [&](int x, int y, int) { return x > 13 || rgb.at(x, y) % 3 == 0; });
  const auto expected = computed<float>(kStrip, 2, [&](int x, int y, int axis) {
    if (failed.at(x, y) == 0) return field.at(x, y, axis);
    std::vector<std::pair<float, int>> samples;
    int total = 0;
    for (int step = 1; samples.empty(); step *= 2) {
      if (step >= kStrip.width) return field.at(x, y, axis);
      for (const auto [i, j] : positions(kStrip)) {
        const std::div_t dx = std::div(abs(i - x), step);
        const std::div_t dy = std::div(abs(j - y), step);
        if (failed.at(i, j) != 0 || dx.rem + dy.rem > 0 || std::max(dx.quot, dy.quot) > 9) continue;
        int unlike = 0;
        for (int c = 0; c < 3; ++c) unlike += abs(rgb.at(x, y, c) - rgb.at(i, j, c));
        const int like = 256 * 225 / (225 + unlike * unlike);
        samples.emplace_back(field.at(i, j, axis), 1 + (10 - dx.quot) * (10 - dy.quot) * like);
        total += samples.back().second;
      }
    }
    std::ranges::sort(samples);
    auto median = samples.begin();
    for (int below = median->second; 2 * below < total; below += median->second) ++median;
    return median->first;
  });
  for (Bench& on : benches()) {
    const Plane<Label> labels = on.blank<Label>(kStrip);
    const Plane<float> filled = on.plane(field);
    on.launch(LabelsFromField{filled, {labels, -99, 99, 0, nullptr}}, kStrip);
    on.launch(FillByMedian{labels, on.plane(failed), on.plane(rgb), filled}, kStrip);
    EXPECT_TRUE(on.holds(filled, expected));
  }
}

class FlowPictures : public ::testing::Test {
 protected:
  static constexpr Size kBytes{3 * kSize.width, kSize.height};

  double length_at(int x, int y) const {
    return std::hypot(field_.clamped(x, y, 0), field_.clamped(x, y, 1));
  }
  double angle_at(int x, int y) const {
    return std::atan2(field_.clamped(x, y, 1), field_.clamped(x, y, 0));
  }

  // A channel of Middlebury's wheel, which runs through red, yellow, green, cyan, blue and magenta.
  double hue_at(int x, int y, int channel) const {
    constexpr std::array kSteps{0, 15, 21, 25, 36, 49, 55};
    constexpr int kColours[][3]{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1},
                                {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
    const double step = 54 * std::fmod(angle_at(x, y) / (2 * std::numbers::pi) + 1, 1);
    int i = 0;
    while (step > kSteps[i + 1]) ++i;
    return std::lerp(kColours[i][channel], kColours[i + 1][channel],
                     (step - kSteps[i]) / (kSteps[i + 1] - kSteps[i]));
  }

  Pixels<float> field_ = uniform<float>(kSize, 2, -99, 99, 14, 0.1);
};

TEST_F(FlowPictures, AColourIsTheDirectionsHueAsStrongAsTheMotionsShareOfTheLongest) {
  field_.at(69, 30) = 15;
  const auto expected = computed<double>(kBytes, 1, [&](int i, int y, int) {
    return 255 * std::lerp(1, hue_at(i / 3, y, i % 3), length_at(i / 3, y) / length_at(69, 30));
  });
  for (Bench& on : benches()) {
    auto* const longest = on.workspace.filled<int32_t>(1);
    const FlowPicture picture{{on.plane(field_)}, {on.blank<uint8_t>(kBytes)}, 0, longest};
    on.launch(FindLongestMotion{picture.found, longest}, {2, kSize.height});
    on.launch(DrawColours{picture}, kSize);
    EXPECT_TRUE(on.holds(picture.canvas.pixels, expected, 3));
  }
}

TEST_F(FlowPictures, AnArrowIsAShaftAndTwoBarbsInAPaleHueOverTheDimmedFrame) {
  constexpr int kSide = 15;
  constexpr double kRadius = kSide / 28.;
  constexpr float kRange = 8;
  field_.at(7, 7, 0) = field_.at(7, 7, 1) = 0.25;
  const auto backdrop = uniform<uint8_t>(kSize, 1, 0, 255, 15);
  const auto expected = computed<double>(kBytes, 1, [&](int i, int y, int) {
    const Position middle{i / 3 / kSide * kSide + kSide / 2, y / kSide * kSide + kSide / 2};
    const double strength = std::min(length_at(middle.x, middle.y) / kRange, 1.);
    const double half = strength * (kSide / 2. - kRadius - 1);
    const double angle = angle_at(middle.x, middle.y);
    // Each stroke runs back from the tip.
    const int across = i / 3 - middle.x;
    const double to_tip_x = half * std::cos(angle) - across;
    const double to_tip_y = half * std::sin(angle) - (y - middle.y);
    double distance = kSide;
    for (const int barb : {-1, 0, 1}) {
      const double cosine = std::cos(angle + barb * std::numbers::pi / 6);
      const double sine = std::sin(angle + barb * std::numbers::pi / 6);
      const double along =
          std::clamp(to_tip_x * cosine + to_tip_y * sine, 0., half * (barb == 0 ? 2 : 0.7));
      distance = std::min(distance, std::hypot(to_tip_x - along * cosine, to_tip_y - along * sine));
    }
    const double ink =
        std::lerp(hue_at(middle.x, middle.y, i % 3), 1, std::max(1 - 8 * strength, 0.25));
    return std::lerp(0.45 * backdrop.at(i / 3, y), 255 * ink,
                     std::clamp(kRadius + 0.5 - distance, 0., 1.));
  });
  for (Bench& on : benches()) {
    const FlowPicture picture{{on.plane(field_)}, {on.blank<uint8_t>(kBytes)}, kRange, nullptr};
    on.launch(DrawArrows{picture, on.plane(backdrop), kSide}, kSize);
    EXPECT_TRUE(on.holds(picture.canvas.pixels, expected, 5));
  }
}

}  // namespace
}  // namespace cellular::testing
