// The formats that all four elements take, and what they say of input that they cannot take.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cellular/execution.h"
#include "gst-plugins/support/every_element.h"

namespace cellmat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

INSTANTIATE_TEST_SUITE_P(, EveryElement,
                         ::testing::Values("stackfilter", "dlsdenoise", "spasm", "spasm output=raw",
                                           "dlsstereo", "dlsstereo output=raw", "dlsflow",
                                           "dlsflow output=raw", "spasm output=meta",
                                           "dlsstereo output=meta", "dlsflow output=meta"),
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
  // An element that passes its frames on can take only what downstream can.
  if (GetParam().ends_with("meta")) {
    gst_harness_add_propose_allocation_meta(harness.main.harness, GST_VIDEO_META_API_TYPE, nullptr);
  }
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

TEST_P(EveryElement, SaysWhyThereIsNoCuda) {
  const std::string reason = cellular::why_no_cuda();
  if (reason.empty()) GTEST_SKIP() << "This machine has a GPU";
  EXPECT_THAT(Pipeline(line("videotestsrc", "backend=cuda")).run(),
              AllOf(StartsWith("e: "), HasSubstr("cuda"), HasSubstr(reason),
                    is_kind(GST_RESOURCE_ERROR_FAILED)));
}

TEST_P(EveryElement, SaysWhyACudaDeviceCannotBeUsed) {
  EXPECT_THAT(Pipeline(line("videotestsrc", "backend=cuda cuda-device-id=999")).run(),
              HasSubstr(cellular::why_no_cuda(999)));
}

TEST_P(EveryElement, NamesAnUnsupportedFormat) {
  Harness harness(GetParam());
  EXPECT_EQ(harness.main.push(first_.as("v210"), 0), GST_FLOW_NOT_NEGOTIATED);
  EXPECT_THAT(harness.error(), AllOf(HasSubstr("unsupported format"), HasSubstr("v210"),
                                     is_kind(GST_STREAM_ERROR_FORMAT)));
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

}  // namespace
}  // namespace cellmat::testing
