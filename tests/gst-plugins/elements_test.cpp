// What all four elements promise.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cellular/execution.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string property_of(GstElement* element, const char* name) {
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), name, &value);
  std::string text = adopt(gst_value_serialize(&value)).get();
  g_value_unset(&value);
  return text;
}

class EveryElement : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string name() { return GetParam().substr(0, GetParam().find(' ')); }

  /// A launch line that feeds the element `source` on each pad that it needs.
  static std::string line(const std::string& source, const std::string& properties = "") {
    const std::string element =
        GetParam() + " name=e " + properties + " ! appsink name=out sync=0 max-buffers=8 ";
    if (name() != "dlsstereo") return source + " ! " + element;
    return element + source + " ! e.sink_left " + source + " ! e.sink_right";
  }

  static Bytes fresh_result(const Video& first, const Video& second) {
    return Harness(GetParam()).process_scene(first, second).bytes();
  }

  const MovingScene scene_ = shifted_scene();
  const Video first_{scene_.first};
  const Video second_{scene_.second};
};

INSTANTIATE_TEST_SUITE_P(, EveryElement,
                         ::testing::Values("stackfilter", "spasm", "spasm output=raw", "dlsstereo",
                                           "dlsstereo output=raw", "dlsflow", "dlsflow output=raw"),
                         [](const auto& test) {
                           std::string label = test.param;
                           return std::string(g_strdelimit(label.data(), " =", '_'));
                         });

TEST_P(EveryElement, GivesOneFrameForEachWithItsTimestamp) {
  for (const int count : {1, 2, 10}) {
    const std::vector<Video> frames =
        Pipeline(line("videotestsrc timestamp-offset=7 num-buffers=" + std::to_string(count) +
                      " ! video/x-raw,width=40,height=30,framerate=25/1"))
            .pull_all();
    ASSERT_EQ(frames.size(), count);
    for (int i = 0; i < count; ++i) {
      EXPECT_EQ(time_of(frames[i]), 7 + i * kFrameTime);
      EXPECT_EQ(GST_BUFFER_DURATION(frames[i].buffer()), kFrameTime);
    }
  }
}

TEST_P(EveryElement, EndsAnEmptyStream) {
  EXPECT_EQ(Pipeline(line("videotestsrc num-buffers=0")).run(), "");
}

TEST_P(EveryElement, GivesTheSameForPaddedAndSplitPlanesInEveryFormat) {
  for (const std::string& format : input_formats()) {
    const Video first = first_.as(format);
    const Video second = second_.as(format);
    EXPECT_EQ(fresh_result(first.scattered(), second.scattered()), fresh_result(first, second))
        << format;
  }
}

TEST_P(EveryElement, InvitesUpstreamToUseAnyStride) {
  Harness harness(GetParam());
  harness.process(first_);
  const Ref<GstQuery> query = adopt(gst_query_new_allocation(first_.caps(), TRUE));
  ASSERT_TRUE(gst_pad_peer_query(harness.main.harness->srcpad, query.get()));
  EXPECT_TRUE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));
}

TEST_P(EveryElement, FollowsChangesOfSizeAndFormatAsAFreshElementWould) {
  Harness harness(GetParam());
  const std::pair<cellular::Size, const char*> changes[] = {{{32, 8}, "I420"},
                                                            {{161, 90}, "NV12"},
                                                            {{1, 1}, "RGB"},
                                                            {{2, 33}, "YV12"},
                                                            {{2, 33}, "BGRx"}};
  for (const auto& [size, format] : changes) {
    const MovingScene scene = shifted_scene(1, size);
    const Video first = Video(scene.first).as(format);
    const Video second = Video(scene.second).as(format);
    const Video result = harness.process_scene(first, second);
    EXPECT_TRUE(result.size() == size) << format;
    EXPECT_EQ(result.bytes(), fresh_result(first, second)) << format;
  }
}

TEST_P(EveryElement, LetsDownstreamChooseTheSize) {
  Pipeline pipeline(line("videotestsrc num-buffers=1"));
  const Ref<GstElement> sink = pipeline.element("out");
  gst_util_set_object_arg(
      G_OBJECT(sink.get()), "caps",
      "video/x-raw,width=21,height=12; video/x-optical-flow,width=21,height=12");
  EXPECT_TRUE(pipeline.pull_all().at(0).size() == (cellular::Size{21, 12}));
}

TEST(Pictures, SayThatTheyAreProgressiveAsACompositorDemands) {
  const Video frame(shifted_scene().first);
  for (const char* element : {"spasm", "dlsstereo", "dlsflow"}) {
    Harness harness(element);
    harness.process(frame);
    const Ref<GstCaps> caps = adopt(gst_pad_get_current_caps(harness.main.harness->sinkpad));
    EXPECT_STREQ(gst_structure_get_string(gst_caps_get_structure(caps.get(), 0), "interlace-mode"),
                 "progressive")
        << element;
  }
}

TEST_P(EveryElement, ForwardsTheSegment) {
  Harness harness(GetParam());
  harness.process(first_);
  ASSERT_TRUE(harness.wait_for(GST_EVENT_SEGMENT));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 5 * GST_SECOND;
  segment.base = kFrameTime;
  harness.main.send(gst_event_new_segment(&segment));
  harness.main.push(first_, 5 * GST_SECOND);
  if (harness.side.harness) harness.side.push(second_, kFrameTime);  // The same running time.

  EXPECT_EQ(time_of(harness.pull()), 5 * GST_SECOND);
  GstSegment forwarded;
  gst_event_copy_segment(harness.wait_for(GST_EVENT_SEGMENT).get(), &forwarded);
  EXPECT_TRUE(gst_segment_is_equal(&forwarded, &segment));
}

TEST_P(EveryElement, ForwardsAGap) {
  Harness harness(GetParam());
  harness.process(first_);
  for (Harness::Feed* feed : {&harness.main, &harness.side}) {
    if (feed->harness) feed->send(gst_event_new_gap(kFrameTime, kFrameTime));
  }
  EXPECT_TRUE(harness.wait_for(GST_EVENT_GAP));
  EXPECT_EQ(harness.frames_waiting(), 0);
}

TEST_P(EveryElement, PlaysOnFromEachFlushingSeek) {
  Pipeline pipeline(line("videotestsrc ! video/x-raw,width=40,height=30,framerate=25/1"));
  for (int i = 0; i < 12; ++i) {
    ASSERT_TRUE(pipeline.go_to(i % 3 == 0 ? GST_STATE_PAUSED : GST_STATE_PLAYING));
    const GstClockTime start = i * 7 % 12 * GST_SECOND;
    ASSERT_TRUE(pipeline.seek(start + GST_SECOND, GST_SEEK_FLAG_FLUSH, 99 * GST_SECOND));
    ASSERT_TRUE(pipeline.seek(start, GST_SEEK_FLAG_FLUSH, start + 3 * kFrameTime));
    const std::vector<Video> frames = pipeline.pull_all();
    ASSERT_EQ(frames.size(), 3);
    EXPECT_EQ(time_of(frames[0]), start);
  }
}

TEST_P(EveryElement, LoopsWithSegmentSeeks) {
  Pipeline pipeline(line("videotestsrc ! video/x-raw,width=40,height=30,framerate=25/1"));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
  const auto first_flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT);
  ASSERT_TRUE(pipeline.seek(0, first_flags, 3 * kFrameTime));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
  ASSERT_TRUE(pipeline.wait_for(GST_MESSAGE_SEGMENT_DONE));
  ASSERT_TRUE(pipeline.seek(0, GST_SEEK_FLAG_NONE, 3 * kFrameTime));
  const std::vector<Video> frames = pipeline.pull_all();
  ASSERT_EQ(frames.size(), 6);
  EXPECT_EQ(time_of(frames[3]), 0);
}

TEST_P(EveryElement, PlaysOnAfterASeekThatIsRefused) {
  Pipeline pipeline(line("videotestsrc num-buffers=8 ! video/x-raw,width=40,height=30"));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
  EXPECT_FALSE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_PERCENT, GST_SEEK_FLAG_FLUSH, 1));
  EXPECT_EQ(pipeline.pull_all().size(), 8);
}

TEST_P(EveryElement, StartsAgainAfterBeingStoppedMidStream) {
  Pipeline pipeline(line("videotestsrc pattern=ball ! video/x-raw,width=40,height=30"));
  Bytes first_run;
  for (int run = 0; run < 4; ++run) {
    ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
    const Bytes frame = pipeline.pull().value().bytes();
    if (run == 0) first_run = frame;
    EXPECT_EQ(frame, first_run);
    ASSERT_TRUE(pipeline.go_to(GST_STATE_NULL));
  }
}

TEST_P(EveryElement, ReportsItsBackendOnlyWhileRunning) {
  Harness harness(GetParam() + " backend=cpu");
  EXPECT_EQ(property_of(harness.element(), "active-backend"), "cpu");
  gst_element_set_state(harness.element(), GST_STATE_READY);
  EXPECT_EQ(property_of(harness.element(), "active-backend"), "auto");
  gst_element_set_state(harness.element(), GST_STATE_PLAYING);
}

TEST_P(EveryElement, GivesTheSameAfterItsThreadCountChanges) {
  Harness harness(GetParam() + " n-threads=1");
  const Bytes on_one = harness.process_scene(first_, second_).bytes();
  harness.set("n-threads", "3");
  EXPECT_EQ(harness.process_scene(first_, second_).bytes(), on_one);
}

TEST_P(EveryElement, SaysWhyThereIsNoCuda) {
  const std::string reason = cellular::why_no_cuda();
  if (reason.empty()) GTEST_SKIP() << "This machine has a GPU";
  EXPECT_THAT(Pipeline(line("videotestsrc", "backend=cuda")).run(),
              AllOf(StartsWith("e: "), HasSubstr("cuda"), HasSubstr(reason)));
}

TEST_P(EveryElement, SaysWhyACudaDeviceCannotBeUsed) {
  EXPECT_THAT(Pipeline(line("videotestsrc", "backend=cuda cuda-device-id=999")).run(),
              HasSubstr(cellular::why_no_cuda(999)));
}

TEST_P(EveryElement, NamesAnUnsupportedFormat) {
  Harness harness(GetParam());
  EXPECT_EQ(harness.main.push(first_.as("v210"), 0), GST_FLOW_NOT_NEGOTIATED);
  EXPECT_THAT(harness.error(), AllOf(HasSubstr("unsupported format"), HasSubstr("v210")));
}

TEST_P(EveryElement, RefusesABufferThatDoesNotMatchItsCaps) {
  const auto error_for = [&](const Video& video) {
    Harness harness(GetParam());
    harness.main.push(video, 0);
    if (harness.side.harness) harness.side.push(second_, 0);
    return harness.error();
  };
  for (const Video& video : {first_.as("RGB"), first_.scattered()}) {
    gst_buffer_set_size(video.buffer(), 100);
    EXPECT_THAT(error_for(video), HasSubstr("100 bytes does not hold the 67x45 RGB frame"));
  }
  const Video mislabelled = first_.scattered();
  gst_buffer_get_video_meta(mislabelled.buffer())->format = GST_VIDEO_FORMAT_GRAY8;
  EXPECT_THAT(error_for(mislabelled), HasSubstr("does not hold"));
}

TEST(Properties, HaveTheirPublishedDefaults) {
  const std::vector<std::array<const char*, 3>> defaults{
      {"stackfilter", "backend", "auto"},       {"stackfilter", "filter", "impulse"},
      {"stackfilter", "planes", "7"},           {"stackfilter", "n-threads", "0"},
      {"spasm", "num-superpixels", "400"},      {"spasm", "style", "contours"},
      {"spasm", "output", "picture"},           {"spasm", "speed-preset", "balanced"},
      {"dlsstereo", "min-disparity", "0"},      {"dlsstereo", "num-disparities", "64"},
      {"dlsstereo", "fill-occlusions", "true"}, {"dlsstereo", "disparity-offset", "0"},
      {"dlsstereo", "disparity-scale", "256"},  {"dlsstereo", "max-skew", "-1"},
      {"dlsflow", "direction", "forward"},      {"dlsflow", "cuda-device-id", "0"}};
  for (const auto& [element, property, value] : defaults) {
    EXPECT_EQ(property_of(Harness(element).element(), property), value) << property;
  }
}

}  // namespace
}  // namespace cellmat::testing
