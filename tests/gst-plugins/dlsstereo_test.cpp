#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "cellular/stereo.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class DlsStereo : public ::testing::Test {
 protected:
  Pixels<std::uint16_t> core_result(const cellular::StereoOptions& options = {},
                                    cellular::DisparityEncoding encoding = {}) const {
    Pixels<std::uint16_t> result(kSize.width, kSize.height);
    cellular::StereoMatcher(options).compute(scene_.first.image(), scene_.second.image(),
                                             {.encoded = result.view(), .encoding = encoding});
    return result;
  }

  /// Feeds frames at these times, in milliseconds, and returns the times of the output.
  std::vector<int> paired(Harness& harness, const std::vector<int>& left,
                          const std::vector<int>& right) const {
    const auto play = [](Harness::Feed& feed, const Video& video, const std::vector<int>& times) {
      for (const int time : times) feed.push(video, time * GST_MSECOND);
      feed.send(gst_event_new_eos());
    };
    std::thread other([&] { play(harness.side, right_, right); });
    play(harness.main, left_, left);
    other.join();
    EXPECT_TRUE(harness.wait_for(GST_EVENT_EOS));
    std::vector<int> times;
    while (harness.frames_waiting() > 0) times.push_back(time_of(harness.pull()) / GST_MSECOND);
    return times;
  }

  /// The element sends its caps just before it looks at the first frame.
  static void start_until_the_left_view_waits(Pipeline& pipeline) {
    const Ref<GstPad> source =
        adopt(gst_element_get_static_pad(pipeline.element("s").get(), "src"));
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    const GstClockTime deadline = gst_util_get_timestamp() + kPatience;
    while (!gst_pad_has_current_caps(source.get()) && gst_util_get_timestamp() < deadline) {
      g_usleep(1000);
    }
  }

  const MovingScene scene_ = shifted_scene();
  Video left_{scene_.first};
  Video right_{scene_.second};
};

TEST_F(DlsStereo, FindsAKnownDisparity) {
  const Pixels<std::uint16_t> result =
      Harness("dlsstereo output=raw num-disparities=16").process(left_, right_).component();
  int close = 0;
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    close += std::abs(result.values[i] / 256.F + scene_.motion.values[i].u) < 1;
  }
  EXPECT_GT(close, 0.85 * result.values.size());
}

TEST_F(DlsStereo, FindsTheRangeAndNamesSwappedViewsOnce) {
  const MovingScene scene = shifted_scene(40, {320, 100});
  Harness harness("dlsstereo output=meta");
  const Video result = harness.process(scene.first, scene.second);
  EXPECT_NEAR(result.meta_disparity().at(160, 50), 80, 0.5);
  EXPECT_EQ(field_of(result.meta("CellmatDisparityMeta"), "num-disparities"), "96");
  EXPECT_EQ(finding(harness.element(), "num-disparities"), "96");
  EXPECT_EQ(finding(harness.element(), "fault"), "none");
  EXPECT_EQ(harness.warning(), "");

  for (int i = 0; i < 2; ++i) harness.process(scene.second, scene.first);
  EXPECT_THAT(harness.warning(), HasSubstr("seem to be swapped"));
  EXPECT_EQ(harness.warning(), "");
  EXPECT_EQ(finding(harness.element(), "fault"), "swapped");
}

TEST_F(DlsStereo, TakesThePublishedModelAndTheReferencePreset) {
  using cellular::Preset, cellular::StereoEffort;
  const auto result_of = [&](const std::string& properties) {
    return Harness("dlsstereo output=raw " + properties).process(left_, right_).component();
  };
  EXPECT_TRUE(result_of("model=published") ==
              core_result({.effort = StereoEffort::of(Preset::balanced,
                                                      cellular::StereoModel::published)}));
  EXPECT_TRUE(result_of("speed-preset=reference seed=3") ==
              core_result({.effort = StereoEffort::of(Preset::reference), .seed = 3}));
}

TEST_F(DlsStereo, TemporalRemembersTheLastPairUntilADiscontinuity) {
  Harness harness("dlsstereo output=raw temporal=true");
  // Unrelated views, on which the search never settles.
  const Video left = noise_in("GRAY8", 1);
  const Video right = noise_in("GRAY8", 2);
  const Bytes fresh = harness.process(left, right).bytes();
  EXPECT_NE(harness.process(left, right).bytes(), fresh);
  harness.main.push(left, 9 * kFrameTime, GST_BUFFER_FLAG_DISCONT);
  harness.side.push(right, 9 * kFrameTime);
  EXPECT_EQ(harness.pull().bytes(), fresh);
}

TEST_F(DlsStereo, GivesTheCoresValuesAsEachPropertyChanges) {
  Harness harness("dlsstereo output=raw");
  cellular::StereoOptions options;
  cellular::DisparityEncoding encoding;
  const auto expect_with = [&](const char* property, const char* value) {
    harness.set(property, value);
    EXPECT_EQ(harness.process(left_, right_).component(), core_result(options, encoding))
        << property;
  };
  options.num_disparities = 6;
  expect_with("num-disparities", "6");
  encoding.offset = -4;
  expect_with("disparity-offset", "-4");
  options.min_disparity = -2;
  expect_with("min-disparity", "-2");
  encoding.scale = 100;
  expect_with("disparity-scale", "100");
  options.fill_occlusions = false;
  expect_with("fill-occlusions", "false");
  options.effort = cellular::StereoEffort::of(cellular::Preset::fast);
  expect_with("speed-preset", "fast");
}

TEST_F(DlsStereo, DrawsTheCoresPictureAndSwitchesToRawWhilePlaying) {
  Pixels<std::uint8_t> picture(kSize.width, kSize.height, 3);
  cellular::StereoMatcher().compute(scene_.first.image(), scene_.second.image(),
                                    {.picture = {cellular::PixelFormat::rgb, picture.view()}});
  Harness harness("dlsstereo");
  EXPECT_EQ(harness.process(left_, right_).rgb(), picture);
  harness.set("output", "raw");
  EXPECT_EQ(harness.process(left_, right_).component(), core_result());
}

TEST_F(DlsStereo, GivesTheCoresConfidenceAsVideoAndAsAMeta) {
  Pixels<std::uint8_t> confidence(kSize.width, kSize.height);
  cellular::StereoMatcher().compute(scene_.first.image(), scene_.second.image(),
                                    {.confidence = confidence.view()});
  Harness harness("dlsstereo output=confidence");
  const Video grey = harness.process(left_, right_);
  EXPECT_EQ(grey.format(), "GRAY8");
  EXPECT_EQ(grey.bytes(), confidence.values);
  harness.set("output", "meta");
  const Video result = harness.process(left_, right_);
  EXPECT_EQ(result.meta_confidence(), confidence);
  EXPECT_EQ(field_of(result.meta("CellmatConfidenceMeta"), "type"), "uint8");
  EXPECT_EQ(field_of(result.meta("CellmatConfidenceMeta"), "channels"), "1");
  harness.set("output", "raw");
  harness.set("min-confidence", "0.8");
  const Pixels<std::uint16_t> sure = harness.process(left_, right_).component();
  for (std::size_t i = 0; i < sure.values.size(); ++i)
    ASSERT_EQ(sure.values[i] > 0, confidence.values[i] >= 204);
}

TEST_F(DlsStereo, UsesTheByteOrderThatDownstreamPrefers) {
  const std::pair<const char*, const char*> cases[] = {
      {"ANY", "GRAY16_LE"},
      {"video/x-raw", "GRAY16_LE"},
      {"video/x-raw,format=GRAY16_BE", "GRAY16_BE"},
      {"video/x-raw,format={RGB,GRAY16_BE,GRAY16_LE}", "GRAY16_BE"},
      {"video/x-raw,format={GRAY16_LE,GRAY16_BE}", "GRAY16_LE"},
      {"video/x-raw,format=GRAY16_BE; video/x-raw", "GRAY16_BE"}};
  for (const auto& [accepted, format] : cases) {
    Harness harness("dlsstereo output=raw");
    harness.accept_only(accepted);
    const Video result = harness.process(left_, right_);
    EXPECT_EQ(result.format(), format) << accepted;
    EXPECT_EQ(result.component(), core_result()) << accepted;
  }
}

TEST_F(DlsStereo, TakesViewsInDifferentFormats) {
  EXPECT_EQ(Harness("dlsstereo output=raw").process(left_.as("BGR"), right_.as("xRGB")).component(),
            core_result());
}

TEST_F(DlsStereo, PairsJitteredStreamsSilently) {
  Harness harness("dlsstereo");
  EXPECT_THAT(paired(harness, {0, 43, 78, 120}, {9, 31, 95, 120}), ElementsAre(0, 43, 78, 120));
  EXPECT_EQ(harness.warning(), "");
}

TEST_F(DlsStereo, LosesOnlyThePairsOfDroppedFramesAndWarnsOnce) {
  Harness harness("dlsstereo");
  EXPECT_THAT(paired(harness, {0, 40, 80, 160, 200}, {0, 80, 120, 160, 200}),
              ElementsAre(0, 80, 160, 200));
  EXPECT_THAT(harness.warning(), AllOf(HasSubstr("dropped a left frame"), HasSubstr("max-skew")));
  EXPECT_EQ(harness.warning(), "");
  EXPECT_EQ(statistic(harness.element(), "unpaired"), 2);
}

TEST_F(DlsStereo, LearnsTheFrameTimeOfAStreamThatGivesNone) {
  Harness harness("dlsstereo");
  harness.main.duration = harness.side.duration = GST_CLOCK_TIME_NONE;
  const Ref<GstCaps> caps = adopt(gst_caps_copy(left_.caps()));
  gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, 0, 1, nullptr);
  left_ = Video(adopt(gst_caps_ref(caps.get())), adopt(gst_buffer_ref(left_.buffer())));
  right_ = Video(adopt(gst_caps_ref(caps.get())), adopt(gst_buffer_ref(right_.buffer())));
  EXPECT_THAT(paired(harness, {0, 10, 20, 30, 40, 50}, {1, 11, 21, 41, 51}),
              ElementsAre(0, 10, 20, 40, 50));
}

TEST_F(DlsStereo, PairsOnlyWithinMaxSkew) {
  Harness strict("dlsstereo max-skew=5000000");
  EXPECT_THAT(paired(strict, {0, 40, 80}, {5, 46, 80}), ElementsAre(0, 80));
  Harness lenient("dlsstereo max-skew=5000000000");
  EXPECT_THAT(paired(lenient, {0, 40}, {5000, 5040}), ElementsAre(0, 40));
}

TEST_F(DlsStereo, PairsFramesWithoutTimestampsInOrder) {
  Harness harness("dlsstereo output=raw");
  harness.main.push(left_, GST_CLOCK_TIME_NONE);
  harness.side.push(right_, 5 * GST_SECOND);
  EXPECT_EQ(harness.pull().component(), core_result());
}

TEST_F(DlsStereo, EndsWithTheShorterStream) {
  Harness short_right("dlsstereo");
  EXPECT_THAT(paired(short_right, {0, 40, 80, 120, 160}, {0, 40}), ElementsAre(0, 40));
  Harness short_left("dlsstereo");
  EXPECT_THAT(paired(short_left, {0, 40}, {0, 40, 80, 120, 160}), ElementsAre(0, 40));
}

TEST_F(DlsStereo, EndsWhenTheLeftViewDoesThoughTheRightIsIdle) {
  Harness harness("dlsstereo");
  harness.process(left_, right_);
  harness.main.send(gst_event_new_eos());
  EXPECT_TRUE(harness.wait_for(GST_EVENT_EOS));
}

TEST_F(DlsStereo, DiscardsAWaitingViewWhenEitherPadIsFlushed) {
  for (const bool flush_left : {true, false}) {
    Harness harness("dlsstereo output=raw");
    Harness::Feed& feed = flush_left ? harness.main : harness.side;
    feed.push(shifted_scene(1, kSize, 2).first, 0);
    feed.flush(gst_util_seqnum_next());
    EXPECT_EQ(harness.process(left_, right_).component(), core_result());
  }
}

TEST_F(DlsStereo, NamesBothSizesWhenTheViewsDiffer) {
  Harness harness("dlsstereo");
  harness.main.push(left_, 0);
  harness.side.push(Pixels<std::uint8_t>(64, 48), 0);
  EXPECT_THAT(harness.error(),
              AllOf(HasSubstr("67x45"), HasSubstr("64x48"), is_kind(GST_STREAM_ERROR_FORMAT)));
}

TEST_F(DlsStereo, RefusesARangeThatRawOutputCannotHold) {
  const auto run = [](const std::string& properties) {
    return Pipeline(
               "videotestsrc num-buffers=1 ! video/x-raw,width=16,height=8 ! tee name=t "
               "t. ! s.sink_left t. ! s.sink_right dlsstereo name=s " +
               properties + " ! fakesink")
        .run();
  };
  EXPECT_THAT(run("output=raw num-disparities=300"),
              AllOf(HasSubstr("disparity-scale"), is_kind(GST_LIBRARY_ERROR_SETTINGS)));
  EXPECT_THAT(run("output=raw min-disparity=-8"), HasSubstr("disparity-offset"));
  EXPECT_EQ(run("output=raw num-disparities=300 disparity-scale=128"), "");
  EXPECT_EQ(run("output=raw min-disparity=-8 disparity-offset=-8"), "");
  EXPECT_EQ(run("num-disparities=300 min-disparity=-8"), "");
}

TEST_F(DlsStereo, SaysThatTheRightViewIsMissing) {
  const std::string left = "videotestsrc num-buffers=1 ! dlsstereo name=s ! fakesink ";
  EXPECT_THAT(Pipeline(left).run(), HasSubstr("s: the right view is missing: nothing is linked"));
  EXPECT_THAT(Pipeline(left + "videotestsrc num-buffers=0 ! s.sink_right").run(),
              HasSubstr("s: the right view is missing: sink_right ended"));
}

TEST_F(DlsStereo, TakesARightPadThatIsRequestedWhileTheLeftViewWaits) {
  Pipeline pipeline(
      "videotestsrc num-buffers=2 ! video/x-raw,width=16,height=8 ! dlsstereo name=s ! "
      "appsink name=out sync=0");
  start_until_the_left_view_waits(pipeline);
  GstElement* right = gst_parse_bin_from_description(
      "videotestsrc num-buffers=2 ! capsfilter caps=video/x-raw,width=16,height=8", TRUE, nullptr);
  gst_bin_add(GST_BIN(pipeline.get()), right);
  ASSERT_TRUE(gst_element_link_pads(right, "src", pipeline.element("s").get(), "sink_right"));
  gst_element_sync_state_with_parent(right);
  EXPECT_EQ(pipeline.pull_all().size(), 2);
}

TEST_F(DlsStereo, StopsWithoutAnErrorWhileItWaitsForTheRightPad) {
  Pipeline pipeline("videotestsrc ! dlsstereo name=s ! fakesink");
  start_until_the_left_view_waits(pipeline);
  EXPECT_TRUE(pipeline.seek(0, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  gst_element_set_state(pipeline.get(), GST_STATE_READY);
  EXPECT_EQ(pipeline.error(), "");
}

TEST_F(DlsStereo, SaysThatTheLeftViewIsMissing) {
  EXPECT_THAT(Pipeline("videotestsrc num-buffers=0 ! dlsstereo name=s ! fakesink "
                       "videotestsrc num-buffers=1 ! s.sink_right")
                  .run(),
              AllOf(HasSubstr("s: the left view is missing"), is_kind(GST_STREAM_ERROR_FAILED)));
}

TEST_F(DlsStereo, WarnsWhileItWaitsForARightPadThatIsNotLinked) {
  Pipeline pipeline("videotestsrc ! dlsstereo name=s ! fakesink");
  const Ref<GstPad> pad =
      adopt(gst_element_request_pad_simple(pipeline.element("s").get(), "sink_right"));
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  EXPECT_TRUE(pipeline.wait_for(GST_MESSAGE_WARNING));
}

TEST_F(DlsStereo, SaysWhatDownstreamDoesNotTake) {
  Harness harness("dlsstereo output=raw");
  harness.accept_only("video/x-raw,format=RGB");
  harness.main.push(left_, 0);
  harness.side.push(right_, 0);
  EXPECT_THAT(harness.error(), AllOf(HasSubstr("downstream does not take"), HasSubstr("GRAY16"),
                                     is_kind(GST_CORE_ERROR_NEGOTIATION)));
}

}  // namespace
}  // namespace cellmat::testing
