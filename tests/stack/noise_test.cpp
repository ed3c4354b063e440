#include <gtest/gtest.h>

#include <cmath>

#include "cellular/stack_training.h"
#include "support/errors.h"
#include "support/pixels.h"

namespace cellular::testing {
namespace {

constexpr int kSide = 300;

template <class T>
Pixels<T> corrupted(const char* name, T value, const SampleFormat& format = {}, uint64_t seed = 1) {
  Pixels<T> image(kSide, kSide, format.channels, value);
  add_noise(NoiseModel::named(name), seed, image.view(), format);
  return image;
}

template <class T, class F>
double mean_of(const Pixels<T>& image, const F& f) {
  double sum = 0;
  for (const T value : image.values) sum += f(static_cast<double>(value));
  return sum / static_cast<double>(image.values.size());
}

TEST(Noise, ImpulsesAreUniformAndHitTheirShare) {
  const Pixels<uint16_t> image = corrupted<uint16_t>("impulse:0.2", 0, {.depth = 10});
  EXPECT_NEAR(mean_of(image, [](double v) { return v > 0; }), 0.2, 0.005);
  EXPECT_NEAR(mean_of(image, [](double v) { return v >= 768; }), 0.05, 0.003);
  EXPECT_EQ(*std::max_element(image.values.begin(), image.values.end()), 1023);
}

TEST(Noise, ShotNoiseCountsPhotonsAndASumHasEachOfItsParts) {
  for (const int value : {4, 60, 150}) {
    const Pixels<uint8_t> image = corrupted<uint8_t>("poisson:2", value);
    EXPECT_EQ(mean_of(image, [](double v) { return std::fmod(v, 2); }), 0);
    EXPECT_NEAR(mean_of(image, [](double v) { return v; }), value, 0.2);
    EXPECT_NEAR(mean_of(image, [&](double v) { return std::pow(v - value, 2) / (2 * value); }), 1,
                0.02);
    EXPECT_NEAR(mean_of(image, [](double v) { return v == 0; }), std::exp(-value / 2), 0.005);
  }
  const Pixels<uint8_t> sum = corrupted<uint8_t>("gaussian:3+gaussian:0.4e+1+salt-pepper:0.2", 100);
  EXPECT_NEAR(mean_of(sum, [](double v) { return v == 255; }), 0.1, 0.005);
  EXPECT_NEAR(mean_of(sum, [](double v) { return v == 0 || v == 255 ? 0 : std::pow(v - 100, 2); }),
              0.8 * 25, 0.6);
  EXPECT_THAT([] { NoiseModel::named("gaussian:3+"); }, fails_with("it must be"));
}

TEST(Noise, SaltAndPepperAreEquallyLikely) {
  const Pixels<uint8_t> image = corrupted<uint8_t>("salt-pepper:0.3", 9);
  EXPECT_NEAR(mean_of(image, [](double v) { return v == 0; }), 0.15, 0.005);
  EXPECT_NEAR(mean_of(image, [](double v) { return v == 255; }), 0.15, 0.005);
  EXPECT_NEAR(mean_of(image, [](double v) { return v == 9; }), 0.7, 0.005);
}

TEST(Noise, GaussianHasItsDeviationAndTailsAndSaturates) {
  constexpr double kSigma = 10 * 257;
  const Pixels<uint16_t> image = corrupted<uint16_t>("gaussian:10", 30'000);
  const auto deviations = [](double v) { return (v - 30'000) / kSigma; };
  EXPECT_NEAR(mean_of(image, deviations), 0, 0.01);
  EXPECT_NEAR(mean_of(image, [&](double v) { return std::pow(deviations(v), 2); }), 1, 0.02);
  EXPECT_NEAR(mean_of(image, [&](double v) { return std::abs(deviations(v)) > 2; }), 0.0455, 0.003);
  const Pixels<uint8_t> bright = corrupted<uint8_t>("gaussian:10", 255);
  EXPECT_GT(*std::min_element(bright.values.begin(), bright.values.end()), 190);
}

TEST(Noise, DependsOnTheWholeSeedAndSparesUnselectedChannels) {
  const SampleFormat format{.channels = 2, .filtered = 0b01};
  const Pixels<uint8_t> image = corrupted<uint8_t>("salt-pepper:1", 9, format);
  EXPECT_TRUE(image == corrupted<uint8_t>("salt-pepper:1", 9, format));
  EXPECT_FALSE(image == corrupted<uint8_t>("salt-pepper:1", 9, format, 2));
  EXPECT_FALSE(image == corrupted<uint8_t>("salt-pepper:1", 9, format, 1 + (uint64_t{1} << 32)));
  for (size_t i = 0; i < image.values.size(); ++i) ASSERT_EQ(image.values[i] == 9, i % 2 == 1);
}

TEST(Noise, RefusesNamesAndAmountsThatMeanNothing) {
  for (const char* name : {"", "impulse", "impulse:", "speckle:0.1", "0.1", "impulse:0.1x"}) {
    EXPECT_THAT([&] { NoiseModel::named(name); }, fails_with("noise is '"));
  }
  for (const char* name : {"impulse:10", "salt-pepper:-0.1", "gaussian:nan"}) {
    EXPECT_THAT([&] { NoiseModel::named(name); }, fails_with("it must be from 0"));
  }
}

TEST(Noise, AndTrainingRefusePackedPairs) {
  Pixels<uint8_t> image(6, 2, 3);
  const SampleFormat packed{.channels = 3, .interleaving = Interleaving::yuyv};
  EXPECT_THAT([&] { add_noise({}, 1, image.view(), packed); }, fails_with("interleaving is"));
  EXPECT_THAT([&] { StackTrainer().add(image.view(), image.view(), packed); },
              fails_with("interleaving is"));
}

}  // namespace
}  // namespace cellular::testing
