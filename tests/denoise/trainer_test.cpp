#include "denoise/camera.h"
#include "denoise/footage.h"
#include "stack/definition.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr int kFrames = 16;

std::vector<Place> stuck_pixels() {
  return {{0, 7}, {31, 40}, {32, 40}, {90, 151}, {150, 20}, {177, 99}};
}

Shot filmed(const Shot& clean, int seed) {
  Shot frame = noisy_copy(clean, "poisson:0.6+gaussian:3", seed);
  for (const auto [x, y] : stuck_pixels()) frame.at(x, y) = x % 3 == 0 ? 255 : 0;
  return frame;
}

CameraTraining trained(bool has_clean, double speed) {
  CameraTrainer trainer;
  for (int i = 0; i < kFrames; ++i) {
    const Shot clean = tiles(i * speed);
    const Image image = clean.image();
    trainer.add(filmed(clean, i).image(), has_clean ? &image : nullptr, true);
  }
  return trainer.train();
}

double error_on_another_scene(const StackFilter& filter) {
  Denoiser denoiser({}, kOnCpu);
  denoiser.set_filter(filter);
  double total = 0;
  for (int i = 0; i < 6; ++i)
    total += rms_between(next(denoiser, filmed(tiles(i, 5), 100 + i)), tiles(i, 5)) / 6;
  return total;
}

TEST(CameraTrainer, FindsTheStuckPixelsAndTheNoiseWithoutCleanFrames) {
  for (const double speed : {0., 2.}) {
    const CameraTraining training = trained(false, speed);
    const CameraProfile camera = CameraProfile::in(training.filter).value();
    EXPECT_EQ(camera.stuck, stuck_pixels()) << speed;
    EXPECT_EQ(training.stuck_pixels, 6);
    for (const float brightness : {80.F, 170.F}) {
      EXPECT_NEAR(camera.components[0].noise.curve.at(brightness) / (0.6 * brightness + 9), 1.1,
                  0.2);
    }
    EXPECT_EQ(training.held_out_frames, 3);
    EXPECT_GT(training.untrained, training.noisy + 1.5);
    EXPECT_GT(training.trained, training.untrained - 0.05);
  }
}

TEST(CameraTrainer, TakesNoFineDetailOfAStillSceneForStuckPixels) {
  const Shot page = computed<uint8_t>(kFootageSize, 1, [](int x, int y, int) {
    return x % 2 == 0 && y % 2 == 0 && y % 8 < 5 && x % 10 < 5 &&
                   random_bits(1, 0, x / 10, y / 8) % 2 == 0
               ? 40
               : 210;
  });
  const Image clean = page.image();
  for (const Image* truth : {&clean, static_cast<const Image*>(nullptr)}) {
    CameraTrainer trainer;
    for (int i = 0; i < 8; ++i) trainer.add(noisy_copy(page, "gaussian:3", i).image(), truth, true);
    EXPECT_EQ(CameraProfile::in(trainer.train().filter).value().stuck, std::vector<Place>())
        << (truth != nullptr);
  }
}

TEST(CameraTrainer, DoesAsWellWithoutCleanFramesAsWithThemAndBetterThanNoTraining) {
  const double alone = error_on_another_scene(trained(false, 2).filter);
  const CameraTraining paired = trained(true, 2);
  EXPECT_LT(20 * std::log10(alone / error_on_another_scene(paired.filter)), 0.3);
  EXPECT_LT(alone, error_on_another_scene(StackFilter::built_in()));
  EXPECT_GT(paired.trained, paired.noisy + 9);
}

TEST(CameraTrainer, ItsFileKeepsTheCameraWhichIsCheckedBeforeUse) {
  const StackFilter filter = trained(false, 1).filter;
  const StackFilter loaded = StackFilter::from_bytes(filter.bytes(), "it");
  EXPECT_TRUE(loaded.has_camera());
  EXPECT_TRUE(StackDefinition::of(loaded) == StackDefinition::of(filter));

  StackDefinition damaged = StackDefinition::of(filter);
  damaged.camera.back() = 1;
  EXPECT_THAT([&] { Denoiser().set_filter(StackDefinition::make_filter(damaged)); },
              fails_with("a stuck pixel's row"));
  damaged.camera.pop_back();
  EXPECT_THAT([&] { Denoiser().set_filter(StackDefinition::make_filter(damaged)); },
              fails_with("which no camera has"));
}

TEST(CameraTrainer, ItsFilterServesAnotherGainSizeOrFormat) {
  Denoiser denoiser({}, kOnCpu);
  denoiser.set_filter(trained(false, 1).filter);
  const auto elsewhere = [](int x, int y) {
    return std::ranges::none_of(stuck_pixels(),
                                [&](Place p) { return abs(p.x - x) + abs(p.y - y) < 2; });
  };
  for (const int channels : {1, 3}) {
    for (const char* noise : {"gaussian:0", "poisson:2.4+gaussian:6"}) {
      denoiser.reset();
      const Shot clean = tiles(0, 5, channels);
      const Shot noisy = noisy_copy(clean, noise);
      EXPECT_LT(rms_between(next(denoiser, noisy), clean, elsewhere),
                0.4 * rms_between(noisy, clean) + 0.7)
          << channels << noise;
    }
  }
  const Shot small(20, 10, 1, 77);
  EXPECT_TRUE(next(denoiser, small) == small);
}

TEST(CameraTrainer, RefusesTooFewFramesOrAMixture) {
  CameraTrainer trainer;
  const Shot frame = filmed(tiles(), 0);
  const Image image = frame.image();
  trainer.add(image, nullptr, false);
  EXPECT_THAT([&] { trainer.train(); }, fails_with("at least 8 frames"));
  EXPECT_THAT([&] { trainer.add(image, &image, true); }, fails_with("either all frames"));
  EXPECT_THAT([&] { trainer.add(tiles(0, 1, 3).image(), nullptr, true); },
              fails_with("those before it are gray8"));
}

}  // namespace
}  // namespace cellular::testing
