// The default filter, which measures the impulses and chooses.
#include <gtest/gtest.h>

#include <cmath>

#include "runtime/random.h"
#include "stack/filters.h"
#include "stack/measuring/repertoire.h"
#include "stack/pictures.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kPictureSize{256, 192};

double decibels(const Grey& a, const Grey& b) {
  double sum = 0;
  for (size_t i = 0; i < a.values.size(); ++i) sum += std::pow(a.values[i] - b.values[i], 2);
  return 10 * std::log10(255.0 * 255 * static_cast<double>(a.values.size()) / sum);
}

Grey sorted_median(const Grey& image, int side) {
  Grey result = image;
  std::vector<uint8_t> window(side * side);
  for (int i = 0; i < image.width * image.height; ++i) {
    for (int s = 0; s < side * side; ++s) {
      window[s] = image.clamped(i % image.width + s % side - side / 2,
                                i / image.width + s / side - side / 2);
    }
    std::nth_element(window.begin(), window.begin() + side * side / 2, window.end());
    result.values[i] = window[side * side / 2];
  }
  return result;
}

template <class Shade>
Grey painted(const Shade& shade) {
  Grey image(kPictureSize.width, kPictureSize.height);
  for (int i = 0; i < image.width * image.height; ++i)
    image.values[i] = shade(i % image.width, i / image.width);
  return image;
}

// Floyd and Steinberg's.
Grey dithered(const Grey& image) {
  Pixels<int> errors(image.width + 2, image.height + 1);
  return painted([&](int x, int y) {
    const int wanted = image.at(x, y) + errors.at(x + 1, y) / 16;
    const int shown = wanted < 128 ? 0 : 255;
    errors.at(x + 2, y) += 7 * (wanted - shown);
    for (const int i : {0, 1, 2})
      errors.at(x + i, y + 1) += std::array{3, 5, 1}[i] * (wanted - shown);
    return shown;
  });
}

class AutomaticFilter : public ::testing::Test {
 protected:
  Grey applied(Grey image) {
    denoiser_.apply(image.view(), image.view(), {.channels = image.channels});
    return image;
  }
  std::string pushed(Grey frame, int stream = 0) {
    denoiser_.push(frame.view(), frame.view(), {}, stream);
    return found().choice;
  }
  void expect_to_beat_medians(const Grey& noisy, const Grey& clean, double allowance = 0) {
    const double score = decibels(applied(noisy), clean) + allowance;
    for (const int side : {3, 5, 7})
      EXPECT_GE(score, decibels(sorted_median(noisy, side), clean)) << found().choice << side;
  }
  const StackFindings& found() const { return denoiser_.findings(); }

  StackDenoiser denoiser_;
  const Grey photo_ = photograph(kPictureSize);
};

TEST_F(AutomaticFilter, LeavesAloneWhatHasNoImpulses) {
  const std::vector<std::pair<const char*, Grey>> pictures{
      {"photograph", photo_},
      {"thin text", lettering(kPictureSize, 1)},
      {"bold text", lettering(kPictureSize, 3, 40, 220)},
      {"slanting lines",
       painted([](int x, int y) { return (x + y * 4 / 11) % 9 == 0 ? 60 : 200; })},
      {"a grid", painted([](int x, int y) { return x % 4 == 0 || y % 4 == 0 ? 0 : 255; })},
      {"a halftone", painted([](int x, int y) { return x % 5 == 0 && y % 5 == 0 ? 0 : 255; })},
      {"dithering", dithered(photo_)},
      {"pale dithering", dithered(painted([](int x, int /*y*/) { return 255 - x / 6; }))},
      {"clipping", painted([&](int x, int y) { return clamp(3 * photo_.at(x, y) - 200, 0, 255); })},
      {"bars", painted([&](int x, int y) { return y < 40 || y > 150 ? 0 : photo_.at(x, y); })},
      {"weak sensor noise", with_noise(photo_, "gaussian:8")},
      {"strong sensor noise", with_noise(photo_, "gaussian:25")},
      {"heavy grain", with_noise(photo_, "gaussian:35")},
      {"full stops in open country, and none among the strokes", painted([](int x, int y) {
         const bool is_stop = y % 32 == 25 && x % 8 == 0 && random_bits(0, 0, x, y) % 3 == 0;
         const bool is_speck = y % 32 == 9 && x % 96 == 2;
         return is_stop || is_speck || (y % 32 < 18 && x % 4 == 0) ? 0 : 255;
       })},
      {"fine texture with specks of its own", painted([&](int x, int y) {
         const bool is_rough = (x / 5 + y / 5) % 2 == 0;
         const uint64_t bits = random_bits(1, 0, x, y);
         return is_rough || bits % 64 == 0 ? 1 + (bits >> 8) % 254 : photo_.at(x, y);
       })},
      {"a mosaic", through_colour_filters(photo_)},
  };
  for (const auto& [name, picture] : pictures) {
    EXPECT_TRUE(applied(picture) == picture) << name;
    EXPECT_STREQ(found().choice, "none") << name;
  }
}

TEST_F(AutomaticFilter, MeasuresTheImpulsesAndBeatsEveryMedian) {
  using enum ImpulseKind;
  const Grey page = lettering(kPictureSize, 3);
  for (const auto& [clean, kind, model, share] : {
           std::tuple{&photo_, random, "impulse:", 0.01},
           {&photo_, random, "impulse:", 0.1},
           {&photo_, random, "impulse:", 0.5},
           {&photo_, salt_pepper, "salt-pepper:", 0.02},
           {&photo_, salt_pepper, "salt-pepper:", 0.7},
           {&photo_, salt, "salt:", 0.01},
           {&photo_, pepper, "pepper:", 0.2},
           {&page, random, "impulse:", 0.2},
           {&page, salt_pepper, "salt-pepper:", 0.02},
           {&page, salt_pepper, "salt-pepper:", 0.5},
       }) {
    SCOPED_TRACE(text(model, share, clean == &page ? " on a page" : ""));
    const Grey noisy = with_noise(*clean, text(model, share));
    const Grey result = applied(noisy);
    EXPECT_EQ(found().impulses, kind);
    EXPECT_NEAR(found().share, share, share / 4);
    EXPECT_TRUE(result == denoised(StackFilter::built_in(found().choice), noisy));
    for (const int side : {3, 5, 7})
      EXPECT_GT(decibels(result, *clean), decibels(sorted_median(noisy, side), *clean)) << side;
  }
}

TEST_F(AutomaticFilter, KeepsThinLinesAtAnySlantAmongImpulses) {
  for (const int rise : {0, 4, 11}) {
    const Grey clean =
        painted([=](int x, int y) { return (y + x * rise / 11) % 16 == 8 ? 60 : 200; });
    const Grey result = applied(with_noise(clean, "impulse:0.01"));
    int lost = 0;
    for (size_t i = 0; i < clean.values.size(); ++i)
      lost += clean.values[i] == 60 && result.values[i] != 60 ? 1 : 0;
    EXPECT_EQ(found().impulses, ImpulseKind::random);
    EXPECT_LT(lost, std::ranges::count(clean.values, 60) / 20) << rise;
  }
}

TEST_F(AutomaticFilter, FindsImpulsesUnderSensorNoiseAndBetweenCleanBars) {
  applied(with_noise(with_noise(photo_, "gaussian:12"), "impulse:0.05", 2));
  EXPECT_NEAR(found().share, 0.05, 0.015);
  const Grey noisy = with_noise(photo_, "impulse:0.3");
  applied(painted([&](int x, int y) { return y < 32 || y >= 150 ? 0 : noisy.at(x, y); }));
  EXPECT_NEAR(found().share, 0.3, 0.06);
}

TEST_F(AutomaticFilter, FindsDenseSaltAndPepperInEverySmallFrame) {
  for (const double share : {0.5, 0.7, 0.85}) {
    for (int seed = 1; seed <= 10; ++seed) {
      applied(with_noise(photograph({64, 64}, seed), text("salt-pepper:", share), seed));
      EXPECT_EQ(found().impulses, ImpulseKind::salt_pepper) << share << ", seed " << seed;
      EXPECT_NEAR(found().share, share, 0.04);
    }
  }
}

TEST_F(AutomaticFilter, SmoothsHeavyGrainThatHasImpulses) {
  for (const auto& [grain, impulses] : {std::pair{"gaussian:20", "impulse:0.05"},
                                        {"gaussian:28", "impulse:0.2"},
                                        {"gaussian:30", "salt-pepper:0.05"}}) {
    expect_to_beat_medians(with_noise(with_noise(photo_, grain), impulses, 2), photo_, 0.5);
  }
}

TEST_F(AutomaticFilter, LeavesFinePrintUnderClippedGrainAlone) {
  const auto ink = [](int x, int y) {
    return y % 12 < 7 && x % 40 < 34 && random_bits(1, 0, x, y / 3) % 3 == 0 ? 1 : 0;
  };
  const Grey page = painted([&](int x, int y) {
    return 255 - 165 * ink(x, y) - 50 * ink(x + 1, y) - 40 * ink(x, y + 1);
  });
  const Grey noisy = with_noise(page, "gaussian:20");
  Grey result = noisy;
  StackDenoiser().apply(noisy.view(), result.view());
  EXPECT_TRUE(result == noisy);
}

TEST_F(AutomaticFilter, BeatsEveryMedianOnLargeShapes) {
  const Grey discs =
      painted([](int x, int y) { return std::hypot(x % 64 - 32, y % 64 - 32) < 25.5 ? 255 : 0; });
  expect_to_beat_medians(with_noise(discs, "impulse:0.01"), discs);
}

TEST_F(AutomaticFilter, TakesEitherWhiteForSaltInLimitedRangeChroma) {
  const Grey clean = painted([&](int x, int y) { return 100 + photo_.at(x, y) / 4; });
  for (const int white : {235, 240}) {
    Grey noisy = with_noise(clean, "salt-pepper:0.6");
    for (uint8_t& value : noisy.values) value = clamp<int>(value, 16, white);
    denoiser_.apply(noisy.view(), noisy.view(), {.limited_range = true, .chroma = true});
    EXPECT_EQ(found().impulses, ImpulseKind::salt_pepper) << white;
    EXPECT_GT(decibels(noisy, clean), 33) << white;
  }
}

TEST(SteadyChoice, OutlastsAFrameInWhichTheSameNoiseWasMissed) {
  SteadyChoice choice;
  choice.update({.kind = ImpulseKind::random, .share = 0.5, .outlier_share = 0.3});
  choice.update({.outlier_share = 0.29});
  EXPECT_NE(choice.bank_filter(), nullptr);
  choice.update({.outlier_share = 0.02});
  EXPECT_EQ(choice.bank_filter(), nullptr);
}

TEST_F(AutomaticFilter, FiltersEachColourOfAMosaicAlone) {
  const Grey noisy = with_noise(through_colour_filters(photograph({255, 191})), "salt:0.005");
  const Grey result = applied(noisy);
  ASSERT_TRUE(found().is_mosaic);
  for (int colour = 0; colour < 4; ++colour) {
    const auto part_of = [&](const Grey& whole) {
      Grey part((256 - colour % 2) / 2, (192 - colour / 2) / 2);
      for (int i = 0; i < part.width * part.height; ++i)
        part.values[i] = whole.at(i % part.width * 2 + colour % 2, i / part.width * 2 + colour / 2);
      return part;
    };
    EXPECT_TRUE(part_of(result) == denoised(StackFilter::built_in(found().choice), part_of(noisy)));
  }
}

TEST_F(AutomaticFilter, ChoosesForEachChannelAndLeavesAlpha) {
  const Grey noisy = with_noise(photo_, "impulse:0.1");
  const std::array channels{lettering(kPictureSize, 1), noisy, photo_, noisy};
  const auto interleaved = [](const std::array<Grey, 4>& planes) {
    Grey image(kPictureSize.width, kPictureSize.height, 4);
    for (size_t i = 0; i < image.values.size(); ++i) image.values[i] = planes[i % 4].values[i / 4];
    return image;
  };
  const Grey expected = interleaved({channels[0], applied(noisy), photo_, noisy});
  EXPECT_TRUE(applied(interleaved(channels)) == expected);
  EXPECT_EQ(found().impulses, ImpulseKind::random);
}

TEST_F(AutomaticFilter, HoldsItsChoiceOnVideoUntilTheNoiseChanges) {
  // The shares lie on either side of the step between two filters.
  const auto frame = [&](int i) {
    return with_noise(photo_, i % 2 == 0 ? "impulse:0.12" : "impulse:0.16", i);
  };
  const std::string first = pushed(frame(0));
  const std::string other = pushed(frame(1), 1);
  ASSERT_NE(first, other);
  for (int i = 1; i < 30; ++i) ASSERT_EQ(pushed(frame(i)), first) << i;
  for (int i = 0; i < 15; ++i) pushed(frame(2 * i + 1));
  EXPECT_EQ(found().choice, other);
  EXPECT_EQ(pushed(photo_), "none");
  EXPECT_EQ(pushed(frame(0)), first);
  denoiser_.reset();
  EXPECT_EQ(pushed(frame(1)), other);
}

TEST_F(AutomaticFilter, SurvivesAFileAndHasNoStagesToAddTo) {
  const StackFilter filter = StackFilter::from_bytes(StackFilter::built_in().bytes(), "");
  EXPECT_TRUE(filter.is_automatic());
  EXPECT_THAT([&] { filter.window(0); }, fails_with("auto has no stages"));
  EXPECT_THAT([&] { validate(StackTrainingOptions{.after = filter}); },
              fails_with("after is auto"));
  // Any other filter is still written for the first release.
  EXPECT_EQ(StackFilter::built_in("impulse").bytes()[8], 1);
}

}  // namespace
}  // namespace cellular::testing
