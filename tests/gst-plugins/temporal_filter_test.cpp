// stackfilter with a window that reaches into other frames.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "cellular/stack_training.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

constexpr int kLatency = 2;

using Clip = std::vector<Video>;

Clip clip_in(const std::string& format, int frames) {
  Clip clip;
  clip.reserve(frames);
  for (int i = 0; i < frames; ++i) clip.push_back(noise_in(format, 1 + i));
  return clip;
}

Pixels<std::uint16_t> median_in_time(const Clip& clip, int frame, int component) {
  std::vector<Pixels<std::uint16_t>> around;
  for (int i = frame - kLatency; i <= frame + kLatency; ++i) {
    around.push_back(clip[std::clamp<int>(i, 0, std::ssize(clip) - 1)].component(component));
  }
  Pixels<std::uint16_t> median = around[0];
  std::vector<std::uint16_t> values(around.size());
  for (std::size_t at = 0; at < median.values.size(); ++at) {
    for (std::size_t i = 0; i < around.size(); ++i) values[i] = around[i].values[at];
    std::sort(values.begin(), values.end());
    median.values[at] = values[kLatency];
  }
  return median;
}

class TemporalFilter : public ::testing::Test {
 protected:
  TemporalFilter() { save_median("1x1x5", "time.stackfilter"); }

  // Flat frames teach nothing, which leaves the median.
  static void save_median(const char* window, const char* path) {
    cellular::StackTrainer trainer(cellular::StackWindow::named(window),
                                   {.gate = cellular::StackGate{}});
    const Pixels<std::uint8_t> flat(4, 4);
    trainer.add(flat.view(), flat.view());
    trainer.add_next(flat.view(), flat.view());
    trainer.train().save(path);
  }

  static void push(Harness& harness, const Clip& clip, int first = 0) {
    for (int i = 0; i < std::ssize(clip); ++i) {
      ASSERT_EQ(harness.main.push(clip[i], (first + i) * kFrameTime), GST_FLOW_OK);
    }
  }

  // The harness knows only the latest caps, so the clip's are put on what comes out.
  static void expect_results(Harness& harness, const Clip& clip, int first = 0) {
    for (int i = 0; i < std::ssize(clip); ++i) {
      const Video output(adopt(gst_caps_ref(clip[i].caps())),
                         adopt(gst_buffer_ref(harness.pull().buffer())));
      EXPECT_EQ(time_of(output), (first + i) * kFrameTime);
      EXPECT_EQ(GST_BUFFER_DURATION(output.buffer()), kFrameTime);
      for (int c = 0; c < (clip[i].format().starts_with("GRAY") ? 1 : 3); ++c) {
        EXPECT_TRUE(output.component(c) == median_in_time(clip, i, c))
            << clip[i].format() << ", frame " << i << ", component " << c;
      }
    }
  }

  static constexpr const char* kElement = "stackfilter location=time.stackfilter";
  const WorkingFolder folder_;
  const Clip gray_ = clip_in("GRAY8", 4);
};

TEST_F(TemporalFilter, GivesEveryFrameWithItsOwnTimeAndDrainsAtTheEnd) {
  for (const char* format : {"GRAY8", "GRAY16_BE", "I420", "NV12", "xRGB", "P010_10LE"}) {
    for (const int frames : {1, 2, 7}) {
      const Clip clip = clip_in(format, frames);
      Harness harness(kElement);
      push(harness, clip);
      EXPECT_EQ(harness.frames_waiting(), std::max(frames - kLatency, 0));
      harness.main.send(gst_event_new_eos());
      ASSERT_EQ(harness.frames_waiting(), frames);
      expect_results(harness, clip);
    }
  }
}

TEST_F(TemporalFilter, MixesNoFramesAcrossABreakAndLosesNone) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  const std::vector<std::function<void(Harness&)>> breaks{
      [](Harness& h) { h.main.send(gst_event_new_gap(4 * kFrameTime, kFrameTime)); },
      [&](Harness& h) { h.main.send(gst_event_new_segment(&segment)); },
      [](Harness& h) { h.main.send(gst_event_new_segment_done(GST_FORMAT_TIME, 4 * kFrameTime)); },
      [](Harness& h) {
        gst_pad_peer_query(h.main.harness->srcpad, adopt(gst_query_new_drain()).get());
      },
      [](Harness& h) { h.set("n-threads", "1"); }};
  for (const auto& make_break : breaks) {
    Harness harness(kElement);
    push(harness, gray_);
    make_break(harness);
    push(harness, gray_, 5);
    harness.main.send(gst_event_new_eos());
    ASSERT_EQ(harness.frames_waiting(), 8);
    expect_results(harness, gray_);
    expect_results(harness, gray_, 5);
  }
}

TEST_F(TemporalFilter, ThatLooksOnlyBackHasNoLatencyAndForgetsAtABreak) {
  save_median("x|x|X", "past.stackfilter");
  Harness harness("stackfilter location=past.stackfilter");
  const Clip clip = clip_in("I420", 4);
  const auto starts_afresh = [&](const Video& frame) {
    return harness.process(frame).bytes() == frame.bytes();
  };
  EXPECT_TRUE(starts_afresh(clip[0]));
  EXPECT_FALSE(starts_afresh(clip[1]));
  harness.main.send(gst_event_new_gap(2 * kFrameTime, 1));
  EXPECT_TRUE(starts_afresh(clip[2]));
  harness.set("planes", "1");
  EXPECT_TRUE(starts_afresh(clip[3]));
}

TEST_F(TemporalFilter, StartsAfreshAtADiscontinuityAndAtNewCaps) {
  Harness harness(kElement);
  push(harness, gray_);
  harness.main.push(gray_[0], 9 * kFrameTime, GST_BUFFER_FLAG_DISCONT);
  expect_results(harness, gray_);
  const Clip colour = clip_in("I420", 3);
  push(harness, colour, 10);
  const Video alone = harness.pull();
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(alone.buffer()));
  EXPECT_EQ(gst_buffer_get_size(alone.buffer()), gst_buffer_get_size(gray_[0].buffer()));
  harness.main.send(gst_event_new_eos());
  expect_results(harness, colour, 10);
}

TEST_F(TemporalFilter, DropsWhatItHoldsAtAFlush) {
  Harness harness(kElement);
  push(harness, clip_in("GRAY8", kLatency), 50);
  harness.main.flush(1);
  push(harness, gray_);
  harness.main.send(gst_event_new_eos());
  ASSERT_EQ(harness.frames_waiting(), 4);
  expect_results(harness, gray_);
}

TEST_F(TemporalFilter, ReportsItsLatencyAndFinishesItsFramesBeforeAnotherFilterStarts) {
  Harness harness(kElement);
  gst_harness_set_upstream_latency(harness.main.harness, 7);
  push(harness, gray_);
  EXPECT_EQ(gst_harness_query_latency(harness.main.harness), 7 + kLatency * kFrameTime);
  g_object_set(harness.element(), "location", nullptr, nullptr);
  harness.main.push(gray_[0], 4 * kFrameTime);
  EXPECT_EQ(harness.frames_waiting(), 5);
  expect_results(harness, gray_);
  EXPECT_EQ(gst_harness_query_latency(harness.main.harness), 7);
}

TEST_F(TemporalFilter, GivesALivePipelineItsLatencyAndAllItsFrames) {
  Pipeline pipeline(std::string("videotestsrc is-live=true num-buffers=6 ! "
                                "video/x-raw,width=64,height=48,framerate=50/1 ! ") +
                    kElement + " ! appsink name=out sync=false");
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
  EXPECT_EQ(pipeline.pull_all().size(), 6);
  const Ref<GstQuery> query = adopt(gst_query_new_latency());
  const Ref<GstPad> sink = adopt(gst_element_get_static_pad(pipeline.element("out").get(), "sink"));
  ASSERT_TRUE(gst_pad_peer_query(sink.get(), query.get()));
  GstClockTime least = 0;
  gst_query_parse_latency(query.get(), nullptr, &least, nullptr);
  EXPECT_EQ(least, (1 + kLatency) * 20 * GST_MSECOND);  // The source takes a frame.
}

}  // namespace
}  // namespace cellmat::testing
