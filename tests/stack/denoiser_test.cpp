#include <gtest/gtest.h>

#include <set>

#include "stack/filters.h"
#include "stack/lookups.h"
#include "stack/stage_runner.h"
#include "support/bench.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

const std::vector<StackStage>& stages_of(const StackFilter& filter) {
  return StackDefinition::of(filter).stages;
}

TEST(LaneLookups, ReplicateTheBorderAndFindEachBitOnEveryLayer) {
  const Pixels<uint16_t> halves = noise<uint16_t>({1 << 12, 1}, 1, 1);
  const Pixels<uint16_t> indices = noise<uint16_t>({75, 3}, 1, 2);
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const int shift : {-100, -3, 0, 1, 12, 100}) {
      Rig rig(executor);
      const View<uint32_t> found = rig.output<uint32_t>({75, 3});
      const auto* const words = reinterpret_cast<const uint32_t*>(rig.input(halves).data);
      executor->launch(LookUpBits{plane_of(rig.input(indices)), plane_of(found), words, shift},
                       {75, 3});
      Pixels<uint32_t> expected(75, 3);
      for (int i = 0; i < 75 * 3; ++i) {
        const int index = indices.clamped(i % 75 + shift, i / 75);
        expected.values[i] = halves.values[index / 16] >> index % 16 & 1;
      }
      EXPECT_TRUE(rig.read(found) == expected) << name << ", shift " << shift;
    }
  }
}

// Adds the methods that really ran to `used`.
template <class T>
void expect_every_method_is_right(const StackStage& stage, std::set<StackMethod>& used) {
  const Size size{300 / sizeof(T), 7};
  const int middle = reach_of(stage.window).frame;
  const Clip<T> clip = hard_clip<T>(2 * middle + 1, size, 1, 3);
  const Pixels<T> expected = by_definition({stage}, clip)[middle];
  for (const auto& [name, executor] : every_lane_layer()) {
    for (int limit = static_cast<int>(StackMethod::native); limit >= 0; --limit) {
      Rig rig(executor);
      StageRunner runner(*executor, stage, static_cast<StackMethod>(limit));
      limit = static_cast<int>(runner.method());
      used.insert(runner.method());
      const View<T> output = rig.output<T>(size);
      const Frames<T> frames(stage.window,
                             [&](int i) { return plane_of(rig.input(clip[middle + i])); });
      runner.run(frames, plane_of(output), SampleRange::of({}, 8 * sizeof(T)));
      EXPECT_TRUE(rig.read(output) == expected)
          << name_of(stage.window) << " on " << name << ", method " << limit << ", " << sizeof(T);
    }
  }
}

TEST(StackMethods, AllEqualThresholdDecomposition) {
  const StackWindow lopsided{{{3, -12}, {-12, 0}, {1, 0}, {12, 2}}};
  const auto named = StackWindow::named;
  const StackGate extremes = StackGate::named("extremes");
  std::set<StackMethod> used;
  for (const StackStage& stage : {
           random_stage(named("1x1"), {}, 1, 1),
           random_stage(lopsided, StackGate::named("60.5"), 2, 2),
           random_stage(named("3x3"), extremes, 30, 3),
           random_stage(named("diamond13"), StackGate::named("1"), 25, 4),
           random_stage(named("1x17"), {}, 4, 5),
           random_stage(named("round21"), extremes, 200, 6),
           random_stage(named("25x1"), {}, 100, 7),
           random_stage(named("4x2"), {}, 9, 8),
           random_stage(named("ball7"), StackGate::named("9"), 6, 9),
           random_stage(named("ball19"), extremes, 150, 10),
           random_stage(named("1x1x25"), {}, 4, 11),
           random_stage(named("x..|.o.|..x"), StackGate::named("30"), 2, 12),
       }) {
    expect_every_method_is_right<uint8_t>(stage, used);
    expect_every_method_is_right<uint16_t>(stage, used);
  }
  const Simd simd = supported_simd().back();
  constexpr bool kHasNativeCode = WITH_NATIVE_CODE != 0;
  EXPECT_EQ(used.size(), kHasNativeCode && (simd == Simd::avx2 || simd == Simd::avx512) ? 3 : 2);
}

TEST(StackDenoiser, MediansEqualSorting) {
  const Pixels<uint8_t> image = hard_image<uint8_t>({70, 9}, 1, 1);
  for (const int side : {3, 5}) {
    Pixels<uint8_t> expected = image;
    std::vector<uint8_t> window(side * side);
    for (int i = 0; i < 70 * 9; ++i) {
      for (int s = 0; s < side * side; ++s) {
        window[s] = image.clamped(i % 70 + s % side - side / 2, i / 70 + s / side - side / 2);
      }
      std::sort(window.begin(), window.end());
      expected.values[i] = window[window.size() / 2];
    }
    EXPECT_TRUE(denoised(StackFilter::built_in(text("median", side, 'x', side)), image) ==
                expected);
  }
}

TEST(StackDenoiser, IsRightAtEverySmallSizeAndOnSlivers) {
  const StackFilter filter = StackDefinition::make_filter(
      {.stages = {random_stage(StackWindow::named("round21"), {}, 200, 1),
                  random_stage(StackWindow::named("3x5"), {}, 3, 2),
                  stages_of(StackFilter::built_in("impulse")).front()}});
  StackDenoiser denoiser(filter);
  std::vector<Size> sizes{{1, 4000}, {4000, 1}};
  for (int i = 0; i < 67 * 4; ++i) sizes.push_back({1 + i / 4, 1 + i % 4});
  for (const Size size : sizes) {
    const Pixels<uint8_t> image = hard_image<uint8_t>(size, 1, size.width);
    Pixels<uint8_t> output(size.width, size.height);
    denoiser.apply(image.view(), output.view());
    ASSERT_TRUE(output == by_definition(stages_of(filter), image)) << size;
  }
}

TEST(StackDenoiser, FiltersTheSelectedChannelsInPlaceAndLeavesTheOthers) {
  for (const char* name : {"median3x3", "impulse"}) {
    const StackFilter filter = StackFilter::built_in(name);
    for (int channels = 1; channels <= kMaxStackChannels; ++channels) {
      const Pixels<uint16_t> image = hard_image<uint16_t>({37, 5}, channels, 1);
      const Pixels<uint16_t> all = by_definition(stages_of(filter), image);
      for (unsigned mask = 0; mask < 1U << channels; ++mask) {
        Pixels<uint16_t> expected = image;
        for (size_t i = 0; i < image.values.size(); ++i) {
          if ((mask >> i % channels & 1) != 0) expected.values[i] = all.values[i];
        }
        EXPECT_TRUE(denoised(filter, image, {.channels = channels, .filtered = mask}) == expected)
            << name << ", " << channels << " channels, mask " << mask;
      }
    }
  }
}

TEST(StackDenoiser, MayWriteOverPartOfItsInput) {
  const StackFilter filter = StackFilter::built_in("median3x3");
  Pixels<uint8_t> image = hard_image<uint8_t>({70, 20}, 1, 1);
  const Pixels<uint8_t> expected = by_definition(stages_of(filter), image);
  image.values.resize(70 * 25);
  View<uint8_t> lower = image.view();
  lower.data += 70 * 5;
  StackDenoiser(filter).apply(image.view(), lower);
  EXPECT_TRUE(std::equal(expected.values.begin(), expected.values.end(), lower.data));
}

TEST(StackDenoiser, GatesMeanTheSameAtEveryDepth) {
  for (const char* name : {"impulse", "salt-pepper"}) {
    const StackFilter filter = StackFilter::built_in(name);
    for (const int depth : {8, 10, 13}) {
      const auto shifted = [](Pixels<uint16_t> image, int up, int down) {
        for (uint16_t& value : image.values) value = value << up >> down;
        return image;
      };
      const Pixels<uint16_t> low = shifted(hard_image<uint16_t>({60, 40}, 1, 1), 0, 16 - depth);
      const Pixels<uint16_t> expected = by_definition(stages_of(filter), low, (1 << depth) - 1);
      EXPECT_TRUE(denoised(filter, low, {.depth = depth}) == expected) << name << depth;
      EXPECT_TRUE(denoised(filter, shifted(low, 16 - depth, 0),
                           {.depth = depth, .high_bits = true}) == shifted(expected, 16 - depth, 0))
          << name << depth;
    }
  }
}

TEST(StackDenoiser, KnowsVideoBlackAndWhite) {
  Pixels<uint8_t> image(20, 5, 1, 100);
  image.at(3, 2) = 17;
  image.at(7, 2) = 234;
  const Pixels<uint8_t> expected = image;
  image.at(11, 2) = 16;
  image.at(15, 2) = 235;
  const StackFilter filter = StackFilter::built_in("salt-pepper");
  EXPECT_TRUE(denoised(filter, image) == image);
  EXPECT_TRUE(denoised(filter, image, {.limited_range = true}) == expected);
}

TEST(StackDenoiser, SaturatedChromaIsNoExtremeUntil240) {
  const StackFilter filter = StackFilter::built_in("salt-pepper");
  Pixels<uint8_t> image(9, 9, 1, 128);
  image.at(2, 2) = 239;
  const Pixels<uint8_t> expected = image;
  image.at(6, 6) = 240;
  EXPECT_TRUE(denoised(filter, image, {.limited_range = true, .chroma = true}) == expected);
}

TEST(StackDenoiser, LeavesConstantImagesAloneWithEveryBuiltInFilter) {
  StackDenoiser denoiser;
  for (const std::string& name : StackFilter::built_in_names()) {
    denoiser.set_filter(StackFilter::built_in(name));
    EXPECT_TRUE(StackDefinition::of(denoiser.filter()) ==
                StackDefinition::of(StackFilter::built_in(name)));
    for (int value = 0; value < 256; ++value) {
      const Pixels<uint8_t> image(5, 4, 1, value);
      Pixels<uint8_t> output(5, 4, 1, ~value);
      denoiser.apply(image.view(), output.view());
      ASSERT_TRUE(output == image) << name << ' ' << value;
    }
  }
}

TEST(StackDenoiser, NamesWhatIsWrongAndStaysUsable) {
  StackDenoiser denoiser(StackFilter::built_in("impulse"));
  Pixels<uint16_t> image(4, 3, 1, 7);
  Pixels<uint16_t> other(3, 4);
  const View<uint16_t> view = image.view();
  EXPECT_THAT([&] { denoiser.apply(view, other.view()); }, fails_with("output is 3x4"));
  EXPECT_THAT([&] { denoiser.apply(view, {}); }, fails_with("output has no data"));
  EXPECT_THAT([&] { denoiser.apply({}, view); }, fails_with("input is empty"));
  EXPECT_THAT([&] { denoiser.apply(view, view, {.channels = 5}); }, fails_with("channels is 5"));
  EXPECT_THAT([&] { denoiser.apply(view, view, {.channels = 2}); }, fails_with("pitch"));
  EXPECT_THAT([&] { denoiser.apply(view, view, {.depth = 7}); }, fails_with("depth is 7"));
  EXPECT_THAT([] { StackFilter::built_in("mean"); }, fails_with("impulse, salt-pepper"));
  EXPECT_THAT([&] { denoiser.filter().gate(2); }, fails_with("stage is 2"));
  denoiser.apply(view, view);
  EXPECT_TRUE(image == Pixels<uint16_t>(4, 3, 1, 7));
}

TEST(PairedChannels, AreTakenApartAndPutTogetherInEitherOrder) {
  constexpr Size kPairs{37, 5};
  const auto bytes = uniform<uint8_t>({4 * kPairs.width, kPairs.height}, 1, 0, 255, 1);
  for (Bench& on : benches()) {
    for (const int luma : {0, 1}) {
      const Plane<uint8_t> y = on.blank<uint8_t>({2 * kPairs.width, kPairs.height});
      const Plane<uint8_t> uv = on.blank<uint8_t>(kPairs, 2);
      on.launch(SplitPairs{on.plane(bytes), {y, uv, uv.layer(1)}, luma == 0}, kPairs);
      EXPECT_TRUE(on.holds(y, computed<uint8_t>({y.width, y.height}, 1, [&](int x, int row, int) {
                             return bytes.at(2 * x + luma, row);
                           })));
      EXPECT_TRUE(on.holds(uv, computed<uint8_t>(kPairs, 2, [&](int x, int row, int c) {
                             return bytes.at(4 * x + 2 * c + 1 - luma, row);
                           })));
      const Plane<uint8_t> merged = on.blank<uint8_t>({bytes.width, bytes.height});
      on.launch(MergePairs{{y, uv, uv.layer(1)}, merged, luma == 0}, kPairs);
      EXPECT_TRUE(on.holds(merged, bytes));
    }
  }
}

}  // namespace
}  // namespace cellular::testing
