// 16 bits and floats, whose levels are found from the image.
#include <gtest/gtest.h>

#include <cmath>

#include "stack/filters.h"
#include "stack/pictures.h"
#include "stack/stage_runner.h"
#include "support/executors.h"

namespace cellular::testing {
namespace {

constexpr Size kDeepSize{160, 128};

template <class T>
Levels levels_in(Pixels<T> image) {
  StackDenoiser denoiser;
  denoiser.apply(image.view(), image.view());
  return denoiser.findings().levels;
}

Pixels<uint16_t> thermal(const Grey& image) { return rescaled<uint16_t>(image, 4, 29300); }

bool has_same_bits(const Pixels<float>& a, const Pixels<float>& b) {
  return std::ranges::equal(a.values, b.values, [](float x, float y) {
    return std::bit_cast<uint32_t>(x) == std::bit_cast<uint32_t>(y);
  });
}

TEST(FoundLevels, MakeEveryDepthAndOffsetFilterAsEightBitsDo) {
  for (const auto& [name, noise] : {std::pair{"auto", "impulse:0.1"},
                                    {"auto", "salt-pepper:0.3"},
                                    {"impulse", "impulse:0.1"},
                                    {"salt-pepper", "salt-pepper:0.02"}}) {
    SCOPED_TRACE(text(name, " on ", noise));
    const StackFilter filter = StackFilter::built_in(name);
    const Grey noisy = with_noise(photograph(kDeepSize), noise);
    const Grey expected = denoised(filter, noisy);
    ASSERT_FALSE(expected == noisy);
    for (const auto& [scale, offset] : {std::pair{1, 0}, {4, 0}, {64, 0}, {256, 0}, {4, 29300}}) {
      EXPECT_TRUE(denoised(filter, rescaled<uint16_t>(noisy, scale, offset)) ==
                  rescaled<uint16_t>(expected, scale, offset))
          << scale << " times, and " << offset;
    }
    EXPECT_TRUE(denoised(filter, rescaled<float>(noisy, 0.125, -7)) ==
                rescaled<float>(expected, 0.125, -7));
  }
}

TEST(FoundLevels, LeaveOutClippedHighlightsAndStuckPixels) {
  Pixels<uint16_t> image = thermal(with_noise(photograph(kDeepSize), "salt-pepper:0.02"));
  std::fill_n(image.values.begin(), 40 * image.width, 65535);
  image.at(70, 70) = 0;
  image.at(90, 90) = 50000;
  EXPECT_EQ(levels_in(image), (Levels{29300, 29300 + 4 * 255}));
}

TEST(FoundLevels, StayWithThePictureUnderImpulsesOfAnyValue) {
  Pixels<uint16_t> image = thermal(photograph(kDeepSize));
  add_noise(NoiseModel::named("impulse:0.1"), 1, image.view(), {.depth = 16});
  EXPECT_NEAR(levels_in(image).black, 29300, 300);
  EXPECT_NEAR(levels_in(image).white, 30320, 300);
}

TEST(FoundLevels, TakeTheRangeThatImpulsesShowOnADarkPicture) {
  Grey dark = photograph(kDeepSize);
  for (uint8_t& value : dark.values) value /= 8;
  Grey noisy = with_noise(dark, "impulse:0.01");
  noisy.at(3, 3) = 0;
  noisy.at(9, 9) = 255;
  const Grey expected = denoised(StackFilter::built_in(), noisy);
  Pixels<uint16_t> deep = rescaled<uint16_t>(noisy, 16);
  EXPECT_TRUE(denoised(StackFilter::built_in(), deep) == rescaled<uint16_t>(expected, 16));
  EXPECT_EQ(levels_in(rescaled<float>(noisy, 0.25)), (Levels{0, 63.75}));
  std::fill_n(deep.values.begin() + 20 * deep.width, 20 * deep.width, 65535);
  EXPECT_EQ(levels_in(deep), (Levels{0, 4080}));
}

TEST(FoundLevels, LeaveOutHotPixelsOfManyValuesAmongImpulses) {
  Pixels<uint16_t> image = thermal(with_noise(photograph(kDeepSize), "impulse:0.05"));
  for (size_t i = 0; i < image.values.size(); i += 197) image.values[i] = 40000 + i;
  EXPECT_EQ(levels_in(image), (Levels{29300, 29300 + 4 * 255}));
}

TEST(FoundLevels, LetTheHotPixelsOfADarkFrameBeFound) {
  const Grey grain = with_noise(Grey(kDeepSize.width, kDeepSize.height, 1, 128), "gaussian:12");
  const Grey hot = with_noise(grain, "salt:0.005");
  Pixels<uint16_t> frame = rescaled<uint16_t>(hot, 1, 900);
  std::ranges::replace(frame.values, 900 + 255, 65535);
  EXPECT_LT(std::ranges::max(denoised(StackFilter::built_in(), frame).values), 1100);
}

TEST(FoundLevels, GiveWayToADepthAndHoldStillOnVideo) {
  const Grey scene = photograph(kDeepSize);
  StackDenoiser denoiser;
  const auto pushed = [&](int offset, int depth) {
    Pixels<uint16_t> frame = rescaled<uint16_t>(scene, 4, offset);
    denoiser.push(frame.view(), frame.view(), {.depth = depth});
    return denoiser.findings().levels;
  };
  const auto [darkest, brightest] = std::ranges::minmax(scene.values);
  EXPECT_EQ(pushed(0, 12), (Levels{0, 4095}));
  const Levels first = pushed(1000, 0);
  EXPECT_EQ(first, (Levels{1000.0 + 4 * darkest, 1000.0 + 4 * brightest}));
  EXPECT_EQ(pushed(1020, 0), first);
  EXPECT_EQ(pushed(2000, 0).black, first.black + 1000);
}

TEST(FoundLevels, ReachAWindowAcrossFrames) {
  const StackStage stage{StackWindow::named("1x1x3"), StackGate::named("20"),
                         PatternSet::majority(3)};
  Clip<uint8_t> clip;
  for (int i = 0; i < 3; ++i)
    clip.push_back(with_noise(photograph({64, 48}), "salt-pepper:0.1", i));
  StackDenoiser denoiser(StackDefinition::make_filter({.stages = {stage}}));
  Pixels<float> result(64, 48);
  for (const Grey& frame : clip)
    denoiser.push(rescaled<float>(frame, 2, 5000).view(), result.view());
  EXPECT_TRUE(result == rescaled<float>(by_definition({stage}, clip)[1], 2, 5000));
  EXPECT_TRUE(denoiser.drain(result.view()));
}

TEST(FoundLevels, MakeTrainingAndItsShardsGiveTheFilterOfEightBits) {
  const std::array clean{photograph({96, 80}, 1), photograph({96, 80}, 2)};
  const std::array noisy{with_noise(clean[0], "impulse:0.3"),
                         with_noise(clean[1], "impulse:0.3", 2)};
  const StackWindow window = StackWindow::named("3x3");
  const StackTrainingOptions options{.gate = StackGate::named("12")};
  StackTrainer bytes(window, options);
  for (const int i : {0, 1}) bytes.add(clean[i].view(), noisy[i].view());

  StackTrainer whole(window, options);
  StackTrainer sum(window, options);
  const auto add = [&](const auto& deep_clean, const auto& deep_noisy) {
    whole.add(deep_clean.view(), deep_noisy.view());
    StackTrainer shard(window, options);
    shard.add(deep_clean.view(), deep_noisy.view());
    sum.add(shard.observe());
  };
  add(thermal(clean[0]), thermal(noisy[0]));
  add(rescaled<float>(clean[1], 0.5, -40), rescaled<float>(noisy[1], 0.5, -40));
  EXPECT_TRUE(StackDefinition::of(whole.train()).stages ==
              StackDefinition::of(bytes.train()).stages);
  EXPECT_NEAR(whole.evaluate().trained.psnr, bytes.evaluate().trained.psnr, 1e-6);
  EXPECT_EQ(sum.train().bytes(), whole.train().bytes());
}

TEST(FoundLevels, BoundTheNoiseThatIsAdded) {
  const Grey clean = with_noise(photograph(kDeepSize), "salt-pepper:0.01");
  const NoiseModel noise = NoiseModel::named("salt-pepper:0.2");
  Pixels<uint16_t> deep = thermal(clean);
  add_noise(noise, 2, deep.view());
  EXPECT_TRUE(deep == thermal(with_noise(clean, "salt-pepper:0.2", 2)));
  Pixels<float> floats = rescaled<float>(clean, 2, -100);
  add_noise(NoiseModel::named("impulse:1"), 2, floats.view());
  EXPECT_NEAR(std::ranges::min(floats.values), -100, 1);
  EXPECT_NEAR(std::ranges::max(floats.values), 410, 1);
}

TEST(FloatSamples, EqualThresholdDecompositionByEveryMethod) {
  const Grey image = hard_image<uint8_t>({75, 5}, 1, 1);
  for (const char* gate : {"none", "extremes", "40"}) {
    const StackStage stage = random_stage(StackWindow::named("3x3"), StackGate::named(gate), 20, 1);
    const auto expected = rescaled<float>(by_definition({stage}, image), 0.25, -30);
    for (const auto& [name, executor] : every_lane_layer()) {
      for (const StackMethod method : {StackMethod::table, StackMethod::native}) {
        Rig rig(executor);
        const View<float> output = rig.output<float>({75, 5});
        StageRunner runner(*executor, stage, method);
        runner.run(Frames<float>(plane_of(rig.input(rescaled<float>(image, 0.25, -30)))),
                   plane_of(output), SampleRange::between({-30, 33.75}, 32));
        EXPECT_TRUE(rig.read(output) == expected) << name << ", gate " << gate;
      }
    }
  }
}

TEST(FloatSamples, KeepEveryBitAndLoseScatteredInfinitiesAndNans) {
  Pixels<float> clean = rescaled<float>(photograph(kDeepSize), 1 / 255.0, 1e-3);
  Pixels<float> noisy = clean;
  const Grey marks = with_noise(Grey(kDeepSize.width, kDeepSize.height, 1, 9), "salt-pepper:0.02");
  for (size_t i = 0; i < marks.values.size(); ++i) {
    if (marks.values[i] != 9) noisy.values[i] = marks.values[i] == 0 ? -INFINITY : NAN;
  }
  const Pixels<float> result = denoised(StackFilter::built_in(), noisy);
  EXPECT_TRUE(std::ranges::all_of(result.values, [](float v) { return std::isfinite(v); }));
  int changed = 0;
  for (size_t i = 0; i < marks.values.size(); ++i)
    changed += marks.values[i] == 9 && result.values[i] != clean.values[i] ? 1 : 0;
  EXPECT_LT(changed, 10);  // The darkest and the brightest count as black and white.

  clean.at(5, 5) = NAN;
  clean.at(9, 9) = -0.0F;
  EXPECT_TRUE(has_same_bits(denoised(StackFilter::built_in(), clean), clean));
}

}  // namespace
}  // namespace cellular::testing
