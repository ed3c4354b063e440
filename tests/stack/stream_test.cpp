#include <gtest/gtest.h>

#include "stack/filters.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{21, 6};

StackFilter filter_of(const std::vector<const char*>& windows) {
  StackDefinition definition;
  for (const char* window : windows) {
    const auto seed = static_cast<uint32_t>(definition.stages.size());
    definition.stages.push_back(
        random_stage(StackWindow::named(window), StackGate::named("3"), 4, seed));
  }
  return StackDefinition::make_filter(definition);
}

// Each frame is filtered in place. Checks that results start after exactly the latency.
template <class T>
Clip<T> streamed(StackDenoiser& denoiser, const Clip<T>& clip, const SampleFormat& format = {}) {
  Clip<T> results;
  for (int i = 0; i < std::ssize(clip); ++i) {
    Pixels<T> frame = clip[i];
    const bool is_written = denoiser.push(frame.view(), frame.view(), format);
    EXPECT_EQ(is_written, i >= denoiser.filter().latency());
    if (is_written) results.push_back(frame);
  }
  for (Pixels<T> frame = clip[0]; denoiser.drain(frame.view());) results.push_back(frame);
  return results;
}

TEST(StackStream, EqualsTheDefinitionOnClipsOfEveryLength) {
  for (const auto& [windows, latency] :
       std::vector<std::pair<std::vector<const char*>, int>>{{{"3x3"}, 0},
                                                             {{"ball7"}, 1},
                                                             {{"xx|x.|xX"}, 0},
                                                             {{"X|.|x|x"}, 3},
                                                             {{"o|.|x"}, 2},
                                                             {{"ball7", "3x3", "1x1x5"}, 3},
                                                             {{"3x1", "x|x|X", "ball19"}, 1}}) {
    const StackFilter filter = filter_of(windows);
    EXPECT_EQ(filter.latency(), latency);
    StackDenoiser denoiser(filter);
    for (int frames = 1; frames <= 9; ++frames) {
      const Clip<uint8_t> clip = hard_clip<uint8_t>(frames, kSize, 1, frames);
      EXPECT_TRUE(streamed(denoiser, clip) ==
                  by_definition(StackDefinition::of(filter).stages, clip))
          << windows[0] << ", " << frames << " frames";
    }
  }
}

TEST(StackStream, DelaysTheChannelsThatItDoesNotFilter) {
  const StackFilter filter = filter_of({"ball7", "1x1x3"});
  const Clip<uint16_t> clip = hard_clip<uint16_t>(6, kSize, 3, 1);
  Clip<uint16_t> expected = by_definition(StackDefinition::of(filter).stages, clip);
  for (size_t frame = 0; frame < clip.size(); ++frame) {
    for (size_t i = 1; i < clip[frame].values.size(); i += 3) {
      expected[frame].values[i] = clip[frame].values[i];
    }
  }
  StackDenoiser denoiser(filter);
  EXPECT_TRUE(streamed(denoiser, clip, {.channels = 3, .filtered = 0b101}) == expected);
}

TEST(StackStream, TakesAStillImageAsEveryFrame) {
  const StackFilter filter = filter_of({"ball19"});
  const Pixels<uint8_t> image = hard_image<uint8_t>(kSize, 1, 1);
  EXPECT_TRUE(denoised(filter, image) == by_definition(StackDefinition::of(filter).stages, image));
}

TEST(StackStream, ForgetsItsFramesWhenReset) {
  const StackFilter filter = filter_of({"ball7"});
  StackDenoiser denoiser(filter);
  Pixels<uint16_t> other = hard_image<uint16_t>({5, 9}, 1, 1);
  for (int i = 0; i < 2; ++i) denoiser.push(other.view(), other.view());
  denoiser.reset();
  EXPECT_FALSE(denoiser.drain(other.view()));
  const Clip<uint8_t> clip = hard_clip<uint8_t>(3, kSize, 1, 1);
  EXPECT_TRUE(streamed(denoiser, clip) == by_definition(StackDefinition::of(filter).stages, clip));
}

TEST(StackStream, RefusesAFrameThatDoesNotFitAndLosesNothing) {
  const StackFilter filter = filter_of({"1x1x5"});
  const Clip<uint8_t> clip = hard_clip<uint8_t>(2, kSize, 1, 1);
  Clip<uint8_t> results = clip;
  StackDenoiser denoiser(filter);
  for (const Pixels<uint8_t>& frame : clip) denoiser.push(frame.view(), {});

  Pixels<uint8_t> small(3, 2);
  Pixels<uint16_t> deep(kSize.width, kSize.height);
  const auto push = [&](auto& frame) { denoiser.push(frame.view(), frame.view()); };
  EXPECT_THAT([&] { push(small); }, fails_with("3x2"));
  EXPECT_THAT([&] { push(deep); }, fails_with("format"));
  EXPECT_THAT([&] { denoiser.push(clip[0].view(), {}); }, fails_with("output has no data"));
  EXPECT_THAT([&] { denoiser.drain(deep.view()); }, fails_with("output has 16 bits"));
  EXPECT_THAT([&] { denoiser.drain(small.view(), 8); }, fails_with("stream is 8"));
  EXPECT_TRUE(denoiser.drain(results[0].view()));
  EXPECT_THAT([&] { push(results[1]); }, fails_with("partly drained"));
  EXPECT_TRUE(denoiser.drain(results[1].view()));
  EXPECT_TRUE(results == by_definition(StackDefinition::of(filter).stages, clip));
}

}  // namespace
}  // namespace cellular::testing
