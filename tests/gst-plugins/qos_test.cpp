// What the elements do when the sink reports that frames come late.
#include <gst/cellmat/meta.h>

#include "gst-plugins/support/every_element.h"

namespace cellmat::testing {
namespace {

// Frames before `earliest` would be of no use.
void report_late(const Harness& harness, GstClockTime earliest) {
  gst_harness_push_upstream_event(harness.main.harness,
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, earliest, 0));
}

void push_both(Harness& harness, const Video& video, GstClockTime time, GstBufferFlags flags = {}) {
  harness.main.push(video, time, flags);
  if (harness.side.harness) harness.side.push(video, time);
}

TEST_P(EveryElement, DropsLateFramesAndSaysSo) {
  Harness harness(GetParam());
  harness.process(first_);
  report_late(harness, 3 * kFrameTime);
  for (const GstClockTime time : {kFrameTime, 2 * kFrameTime, 2500 * kFrameTime})
    push_both(harness, first_, time);
  EXPECT_EQ(time_of(harness.pull()), 100 * GST_SECOND);
  EXPECT_EQ(statistic(harness.element(), "dropped"), 2);
  EXPECT_EQ(statistic(harness.element(), "processed"), 2);

  guint64 timestamp = 0;
  gst_message_parse_qos(harness.message(GST_MESSAGE_QOS).get(), nullptr, nullptr, nullptr,
                        &timestamp, nullptr);
  EXPECT_EQ(timestamp, kFrameTime);
}

TEST_P(EveryElement, DropsNothingWithQosOff) {
  Harness harness(GetParam() + " qos=false");
  harness.process(first_);
  report_late(harness, GST_SECOND);
  EXPECT_EQ(time_of(harness.process(first_)), kFrameTime);
}

TEST_P(EveryElement, ForgetsThatItWasLateAtAFlush) {
  Harness harness(GetParam());
  harness.process(first_);
  report_late(harness, GST_SECOND);
  const guint32 seqnum = gst_util_seqnum_next();
  harness.main.flush(seqnum);
  if (harness.side.harness) harness.side.flush(seqnum);
  EXPECT_EQ(time_of(harness.process(first_)), kFrameTime);
}

TEST(Qos, FlowRunsFromTheLastFrameThatWasNotDropped) {
  const MovingScene scene = shifted_scene();
  const auto expected =
      Harness("dlsflow output=meta").process_scene(scene.first, scene.second).meta_flow();
  for (const bool is_dropped_upstream : {false, true}) {
    Harness harness("dlsflow output=meta");
    harness.process(scene.first);
    report_late(harness, 2 * kFrameTime);
    if (!is_dropped_upstream) harness.main.push(noise_in("RGB"), kFrameTime);
    harness.main.push(scene.second, 100 * GST_SECOND,
                      is_dropped_upstream ? GST_BUFFER_FLAG_DISCONT : GstBufferFlags{});
    const Video result = harness.pull();
    EXPECT_EQ(result.meta_flow(), expected);
    EXPECT_EQ(field_of(result.meta(CELLMAT_FLOW_META), "reference-pts"), "0");
  }
}

TEST(Qos, ExplainsNoDiscontinuityWithoutAMissingFrame) {
  const MovingScene scene = shifted_scene();
  Harness harness("dlsflow output=meta qos=false");
  harness.process(scene.first);
  report_late(harness, GST_MSECOND);
  harness.main.push(scene.second, kFrameTime, GST_BUFFER_FLAG_DISCONT);
  EXPECT_NE(field_of(harness.pull().meta(CELLMAT_FLOW_META), "reference-pts"), "0");
}

// A harness is live. The reference preset takes far longer than a sink tolerates.
TEST(Qos, ALivePipelineThatIsLateGetsTheLatencyForTheWork) {
  const Video frame(shifted_scene(3, {96, 64}).first);
  for (const std::string element : {"spasm", "dlsflow"}) {
    Harness harness(element + " speed-preset=reference");
    for (int i = 0; i < 2; ++i) harness.process(frame);
    EXPECT_EQ(gst_harness_query_latency(harness.main.harness), 0) << element;
    report_late(harness, 1);
    const GstClockTime last_time = statistic(harness.element(), "last-time");
    harness.process(frame);
    const GstClockTime work = std::min(last_time, statistic(harness.element(), "last-time"));
    EXPECT_TRUE(harness.message(GST_MESSAGE_LATENCY)) << element;
    EXPECT_EQ(gst_harness_query_latency(harness.main.harness), work * 3 / 2) << element;

    // The sink has just shown a frame, so one that follows it closely would come too late.
    gst_harness_push_upstream_event(harness.main.harness,
                                    gst_event_new_qos(GST_QOS_TYPE_OVERFLOW, 1, -1, GST_SECOND));
    // So would one that closely follows a frame that the sink has not reported on.
    for (const int halves : {1, 4, 5, 18}) {
      harness.main.push(frame, GST_SECOND + halves * work / 2);
    }
    EXPECT_EQ(time_of(harness.pull()), GST_SECOND + 2 * work) << element;
    EXPECT_EQ(time_of(harness.pull()), GST_SECOND + 9 * work) << element;
    while (const Ref<GstEvent> event = adopt(gst_harness_try_pull_event(harness.main.harness))) {
      EXPECT_NE(GST_EVENT_TYPE(event.get()), GST_EVENT_GAP) << element;
    }
  }
}

TEST(Qos, GoesUpstreamUnlessThatWouldBreakPairs) {
  const auto goes_upstream = [](const char* description) {
    Harness harness(description);
    harness.process(Pixels<std::uint8_t>(16, 8));
    report_late(harness, GST_SECOND);
    bool has_come = false;
    while (const Ref<GstEvent> event =
               adopt(gst_harness_try_pull_upstream_event(harness.main.harness))) {
      has_come = has_come || GST_EVENT_TYPE(event.get()) == GST_EVENT_QOS;
    }
    return has_come;
  };
  for (const char* element : {"stackfilter", "spasm", "dlsflow", "dlsstereo packing=top-bottom"}) {
    EXPECT_TRUE(goes_upstream(element)) << element;
  }
  EXPECT_FALSE(goes_upstream("dlsstereo"));
}

}  // namespace
}  // namespace cellmat::testing
