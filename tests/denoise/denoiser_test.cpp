#include "denoise/footage.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr std::array kEfforts{Preset::fast, Preset::balanced, Preset::quality};

Denoiser denoiser_of(Preset preset) {
  return Denoiser({.effort = DenoiserEffort::of(preset)}, kOnCpu);
}

TEST(Denoiser, MeasuresAndRemovesNoiseOfAnyStrength) {
  for (const int channels : {1, 3}) {
    for (const auto& [noise, deviation] :
         {std::pair{"gaussian:4", 4}, {"gaussian:12", 12}, {"gaussian:25", 25}}) {
      const Shot clean = tiles(0, 1, channels);
      Shot image = noisy_copy(clean, noise);
      Denoiser denoiser({}, kOnCpu);
      denoiser.apply(image.image(), FrameBuffer::of(image.image()));
      EXPECT_NEAR(denoiser.findings().noise, deviation, 0.12 * deviation) << channels;
      EXPECT_NEAR(denoiser.findings().color_noise, channels == 1 ? 0 : deviation, 0.12 * deviation);
      EXPECT_LT(rms_between(image, clean), 0.42 * deviation) << channels << noise;
    }
  }
}

TEST(Denoiser, FollowsNoiseThatGrowsWithTheLight) {
  const Shot clean = tiles();
  const Shot noisy = noisy_copy(clean, "poisson:1.5");
  const Shot result = cleaned(noisy);
  for (const bool is_light : {false, true}) {
    const auto part = [&](int x, int y) {
      return is_light ? clean.at(x, y) > 150 : clean.at(x, y) < 80;
    };
    EXPECT_LT(rms_between(result, clean, part), 0.38 * rms_between(noisy, clean, part)) << is_light;
  }
}

TEST(Denoiser, RemovesNoiseThatWasBlurred) {
  const Shot clean = tiles();
  const Shot white = noisy_copy(Shot(clean.width + 1, clean.height + 1, 1, 128), "gaussian:16");
  const Shot noisy = computed<uint8_t>(kFootageSize, 1, [&](int x, int y, int) {
    return clean.at(x, y) +
           (white.at(x, y) + white.at(x + 1, y) + white.at(x, y + 1) + white.at(x + 1, y + 1) + 2) /
               4 -
           128;
  });
  EXPECT_LT(rms_between(cleaned(noisy), clean), 0.75 * rms_between(noisy, clean));
}

TEST(Denoiser, UndoesTheLiftThatClippingGivesBlack) {
  const Shot clean =
      computed<uint8_t>(kFootageSize, 1, [](int x, int, int) { return x < 100 ? 0 : 255; });
  // Without it, the error would be above 8.
  EXPECT_LT(rms_between(cleaned(noisy_copy(clean, "gaussian:20")), clean), 6);
}

TEST(Denoiser, LeavesCleanPicturesAndDrawingsAlone) {
  const Shot page = computed<uint8_t>(kFootageSize, 1, [](int x, int y, int) {
    return y % 12 < 8 && x % 7 < 5 && random_bits(1, 0, x / 2, y / 3) % 3 == 0 ? 20 : 240;
  });
  EXPECT_TRUE(cleaned(page) == page);
  EXPECT_LT(rms_between(cleaned(tiles(0, 1, 3)), tiles(0, 1, 3)), 1.6);  // 44 dB.
  const Shot noisy = noisy_copy(tiles(), "gaussian:10+impulse:0.1");
  EXPECT_TRUE(cleaned(noisy, {.strength = 0}) == noisy);
}

TEST(Denoiser, LeavesDenseSmoothedTextAlone) {
  const auto ink = [](int x, int y) {
    return y % 10 < 7 && random_bits(1, 0, x / 2, y / 3) % 3 == 0 ? 1 : 0;
  };
  const Shot page = computed<uint8_t>(kFootageSize, 3, [&](int x, int y, int) {
    return 250 - 150 * ink(x, y) - 50 * ink(x + 1, y) - 30 * ink(x, y + 1);
  });
  EXPECT_LT(rms_between(cleaned(page), page), 1);
  EXPECT_LT(rms_between(cleaned(noisy_copy(page, "gaussian:3")), page), 3.1);
  const Shot dithered = computed<uint8_t>(kFootageSize, 1, [](int x, int y, int) {
    return (x * 5 + y * 3) % 8 * 32 < x + 28 ? 255 : 0;
  });
  EXPECT_LT(rms_between(cleaned(dithered), dithered), 1);
}

TEST(Denoiser, IsNotMisledByBars) {
  Shot clean = tiles();
  Shot noisy = noisy_copy(clean, "gaussian:12");
  for (Shot* image : {&clean, &noisy}) std::fill_n(image->values.begin(), 50 * clean.width, 16);
  EXPECT_LT(rms_between(cleaned(noisy), clean, [](int, int y) { return y >= 50; }), 4.5);
}

TEST(Denoiser, CleansTheLitPartOfAPictureWhoseBlacksAreCrushed) {
  Shot clean = tiles();
  Shot noisy = noisy_copy(clean, "gaussian:12");
  const Shot specks = noisy_copy(Shot(clean.width, 110, 1, 0), "gaussian:0.4");
  for (Shot* image : {&clean, &noisy}) std::ranges::copy(specks.values, image->values.begin());
  EXPECT_LT(rms_between(cleaned(noisy), clean, [](int, int y) { return y >= 110; }), 7);
}

TEST(Denoiser, AHigherStrengthRemovesMore) {
  const Shot noisy = noisy_copy(tiles(), "gaussian:10");
  double last = 0;
  for (const float strength : {0.3F, 0.6F, 1.F, 3.F}) {
    const double removed = rms_between(cleaned(noisy, {.strength = strength}), noisy);
    EXPECT_GT(removed, last) << strength;
    last = removed;
  }
}

TEST(Denoiser, TakesOutImpulsesBetterThanAStackFilterAlone) {
  const Shot clean = tiles();
  for (const char* noise :
       {"salt-pepper:0.1", "salt-pepper:0.6", "impulse:0.1", "gaussian:15+impulse:0.05"}) {
    Shot image = noisy_copy(clean, noise);
    const double error = rms_between(cleaned(image), clean);
    StackDenoiser(StackFilter::built_in(), kOnCpu).apply(image.view(), image.view());
    EXPECT_LT(error, 0.95 * rms_between(image, clean)) << noise;
  }
}

TEST(Denoiser, DeepValuesOfAnyScaleGiveTheSameResult) {
  const Shot clean = tiles();
  const Shot noisy = noisy_copy(clean, "gaussian:10");
  const auto in = [&]<class T>(T unit, T offset) {
    const auto scaled = [&](const Shot& image) {
      return computed<T>(kFootageSize, 1,
                         [&](int x, int y, int) { return image.at(x, y) * unit + offset; });
    };
    Denoiser denoiser({}, kOnCpu);
    next(denoiser, scaled(noisy_copy(tiles(3), "gaussian:10", 1)));
    return rms_between(next(denoiser, scaled(noisy)), scaled(clean)) / unit;
  };
  const double error = in(uint8_t{1}, uint8_t{0});
  EXPECT_NEAR(in(uint16_t{16}, uint16_t{0}), error, 0.1);
  EXPECT_NEAR(in(uint16_t{2}, uint16_t{30000}), error, 0.1);
  EXPECT_NEAR(in(1e-7F, 0.F), error, 0.1);
  EXPECT_NEAR(in(1e6F, -1e8F), error, 0.1);
}

TEST(Denoiser, CopiesAlphaAndFloatsThatAreNotFinite) {
  const Shot colours = noisy_copy(tiles(0, 1, 4), "gaussian:10");
  auto image =
      computed<float>(kFootageSize, 4, [&](int x, int y, int c) { return colours.at(x, y, c); });
  image.at(5, 5, 0) = INFINITY;
  image.at(50, 9, 1) = NAN;
  const Pixels<float> result = cleaned(image);
  for (const auto [x, y] : positions(kFootageSize))
    ASSERT_EQ(result.at(x, y, 3), image.at(x, y, 3));
  EXPECT_EQ(result.at(5, 5, 0), INFINITY);
  EXPECT_TRUE(std::isnan(result.at(50, 9, 1)));
  EXPECT_EQ(std::ranges::count_if(result.values, [](float v) { return !std::isfinite(v); }), 2);
}

TEST(Denoiser, LeavesFloatsThatAreTooSmallOrTooLargeToSquareAlone) {
  const Shot noisy = noisy_copy(tiles(), "gaussian:10");
  for (const float unit : {1e-22F, 1e30F}) {
    const auto image = computed<float>(
        kFootageSize, 1, [&](int x, int y, int) { return (noisy.at(x, y) + 1) * unit; });
    Denoiser denoiser({}, kOnCpu);
    EXPECT_TRUE(cleaned(image) == image) << unit;
    for (int i = 0; i < 2; ++i) EXPECT_TRUE(next(denoiser, image) == image) << unit;
  }
}

TEST(Denoiser, AMosaicKeepsItsColoursWhetherItIsToldOrNot) {
  const Shot grey = tiles();
  const Shot clean = computed<uint8_t>({199, 151}, 1, [&](int x, int y, int) {
    return grey.at(x, y) * std::array{0.55, 1., 0.75}.at(x % 2 + y % 2);
  });
  const Shot noisy = noisy_copy(clean, "gaussian:8");
  EXPECT_LT(rms_between(cleaned(noisy, {.bayer = BayerPattern::rggb}), clean), 4);
  EXPECT_LT(rms_between(cleaned(noisy), clean), 4);
  EXPECT_THAT([] { cleaned(tiles(0, 1, 3), {.bayer = BayerPattern::rggb}); },
              fails_with("a mosaic must be grey"));
}

TEST(Denoiser, GainsFromEarlierFramesOfAStillOrAMovingCamera) {
  for (const Preset preset : kEfforts) {
    for (const double speed : {0., 3.}) {
      Denoiser denoiser = denoiser_of(preset);
      std::vector<double> errors;
      for (int i = 0; i < 10; ++i) {
        const Shot clean = tiles(i * speed);
        errors.push_back(rms_between(next(denoiser, noisy_copy(clean, "gaussian:15", i)), clean));
        EXPECT_FALSE(denoiser.findings().is_cut);
      }
      EXPECT_LT(errors.back(), 0.8 * errors.front()) << name_of(preset) << speed;
    }
  }
}

TEST(Denoiser, LeavesNoGhostBehindAFastThingEvenAFaintOne) {
  for (const Preset preset : kEfforts) {
    for (const int contrast : {15, 60}) {
      Denoiser denoiser = denoiser_of(preset);
      const auto is_in = [](int frame, int x, int y) {
        return abs(x - 15 - 24 * frame) < 10 && abs(y - 70) < 25;
      };
      std::array<double, 2> means{};  // Of the error: where it was, and where it is.
      for (int i = 0; i < 7; ++i) {
        Shot clean = tiles();
        for (const auto [x, y] : positions(kFootageSize))
          clean.at(x, y) += is_in(i, x, y) ? contrast / 2 : 0;
        const Shot result = next(denoiser, noisy_copy(clean, "gaussian:10", i));
        for (const auto [x, y] : positions(kFootageSize)) {
          for (const int now : {0, 1}) {
            means.at(now) += i > 2 && is_in(i - 1 + now, x, y)
                                 ? (result.at(x, y) - clean.at(x, y)) / (4. * 19 * 49)
                                 : 0;
          }
        }
      }
      for (const double mean : means) EXPECT_LT(abs(mean), 1.5) << name_of(preset) << contrast;
    }
  }
}

TEST(Denoiser, StartsAfreshAtACutAndNotOnAPlainWall) {
  for (const Preset preset : kEfforts) {
    Denoiser denoiser = denoiser_of(preset);
    const Shot wall(kFootageSize.width, kFootageSize.height, 1, 120);
    for (int i = 0; i < 4; ++i) {
      next(denoiser, noisy_copy(wall, "gaussian:20", i));
      EXPECT_FALSE(denoiser.findings().is_cut);
    }
    const Shot after = noisy_copy(tiles(), "gaussian:20", 9);
    EXPECT_TRUE(next(denoiser, after) == cleaned(after, denoiser.options())) << name_of(preset);
    EXPECT_TRUE(denoiser.findings().is_cut);
  }
}

TEST(Denoiser, HoldsItsNoiseSteadyAndFollowsAChangeOfGain) {
  Denoiser denoiser({}, kOnCpu);
  std::vector<double> found;
  for (int i = 0; i < 24; ++i) {
    next(denoiser, noisy_copy(tiles(i), i / 8 == 1 ? "gaussian:18" : "gaussian:6", i));
    found.push_back(denoiser.findings().noise);
  }
  for (const int i : {3, 4, 5, 6, 7, 11, 12, 13, 14, 15})
    EXPECT_NEAR(found[i] / found[i - 1], 1, 0.02) << i;
  EXPECT_GT(found[8], 12);
  EXPECT_NEAR(found[10], 18, 2);
  EXPECT_NEAR(found[23], 6, 2.5);
}

TEST(Denoiser, NoiseDoesNotComeBackInRepeatedFrames) {
  const Shot noisy = noisy_copy(tiles(), "gaussian:15");
  Denoiser denoiser({}, kOnCpu);
  const double first = rms_between(next(denoiser, noisy), tiles());
  for (int i = 0; i < 8; ++i)
    EXPECT_LT(rms_between(next(denoiser, noisy), tiles()), 1.15 * first) << i;
}

TEST(Denoiser, TheFieldsOfAnInterlacedFrameAreCleanedApart) {
  Denoiser whole({}, kOnCpu);
  std::array fields{Denoiser({}, kOnCpu), Denoiser({}, kOnCpu)};
  for (int i = 0; i < 2; ++i) {
    const Shot frame = noisy_copy(tiles(2 * i), "gaussian:10", i);
    const Shot result = next(whole, frame, true);
    for (const int first : {0, 1}) {
      const auto rows = [&](const Shot& image) {
        return computed<uint8_t>({image.width, image.height / 2}, 1,
                                 [&](int x, int y, int) { return image.at(x, 2 * y + first); });
      };
      EXPECT_TRUE(rows(result) == next(fields.at(first), rows(frame)));
    }
  }
}

TEST(Denoiser, RefusesWhatItCannotUse) {
  EXPECT_THAT([] { Denoiser({.strength = NAN}); }, fails_with("strength"));
  EXPECT_THAT([] { DenoiserEffort::of(Preset::reference); }, fails_with("no reference preset"));
  EXPECT_THAT([] { Denoiser({}, kOnCpu).apply(tiles().image(), {}); }, fails_with("the result"));
}

}  // namespace
}  // namespace cellular::testing
