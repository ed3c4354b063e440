// Live sources: latency, and inputs that stall. A harness is live, and its clock moves on request.
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using ::testing::HasSubstr;

const Pixels<std::uint8_t> kFrame = shifted_scene().first;

TEST(Live, AnElementAddsOnlyTheTimeThatItWaitsForItsOtherInput) {
  constexpr GstClockTime kCamera = 33 * GST_MSECOND;
  const auto added = [](const char* description, bool with_density = false) {
    Harness harness(description, with_density);
    for (GstHarness* input : {harness.main.harness, harness.side.harness}) {
      if (input) gst_harness_set_upstream_latency(input, kCamera);
    }
    harness.process(Pixels<std::uint8_t>(16, 8));
    return gst_harness_query_latency(harness.main.harness) - kCamera;
  };
  for (const char* element : {"stackfilter", "spasm", "dlsflow", "dlsstereo packing=top-bottom"}) {
    EXPECT_EQ(added(element), 0) << element;
  }
  EXPECT_EQ(added("spasm", true), kFrameTime / 2);
  EXPECT_EQ(added("dlsstereo"), kFrameTime / 2);
  EXPECT_EQ(added("dlsstereo max-skew=5000000"), 5 * GST_MSECOND);
  EXPECT_EQ(added("dlsstereo max-skew=5000000000"), kFrameTime);
}

// Moves the clock on for as long as the element waits for it, until `is_done`.
template <class Condition>
void let_time_pass(const Harness& harness, const Condition& is_done) {
  GstTestClock* clock = gst_harness_get_testclock(harness.main.harness);
  gst_element_set_clock(harness.element(), GST_CLOCK(clock));
  const gint64 end = g_get_monotonic_time() + GST_TIME_AS_USECONDS(kPatience);
  while (!is_done() && g_get_monotonic_time() < end) {
    gst_test_clock_advance_time(clock, 100 * GST_MSECOND);
    if (GstClockID due = gst_test_clock_process_next_clock_id(clock)) gst_clock_id_unref(due);
    g_usleep(1000);
  }
  gst_object_unref(clock);
}

void use_test_clock(const Harness& harness) { gst_harness_use_testclock(harness.main.harness); }

TEST(Live, SuperpixelsGoOnWithTheLastMapWhenTheMapsStall) {
  Harness harness("spasm output=raw", true);
  use_test_clock(harness);
  const Bytes with_map = harness.process(kFrame, noise_in("GRAY8")).bytes();
  harness.main.push(kFrame, kFrameTime);
  let_time_pass(harness, [&] { return harness.frames_waiting() > 0; });
  EXPECT_EQ(harness.pull().bytes(), with_map);
}

TEST(Live, StereoSendsGapsWhileTheRightViewStallsAndPairsAgainAfterwards) {
  Harness harness("dlsstereo");
  use_test_clock(harness);
  harness.process(kFrame);
  harness.main.push(kFrame, kFrameTime);
  let_time_pass(harness, [&] { return statistic(harness.element(), "unpaired") > 0; });
  EXPECT_TRUE(harness.wait_for(GST_EVENT_GAP));
  EXPECT_THAT(harness.warning(), HasSubstr("sink_right has stalled"));

  harness.side.push(kFrame, 1000 * GST_SECOND);
  harness.main.push(kFrame, 1000 * GST_SECOND);
  EXPECT_EQ(time_of(harness.pull()), 1000 * GST_SECOND);
}

TEST(Live, AllFourRunFromTwoCameras) {
  const std::string camera =
      " videotestsrc is-live=1 num-buffers=3 ! video/x-raw,width=64,height=48 ! ";
  Pipeline pipeline(
      "dlsstereo name=d max-skew=60000000000 ! spasm ! dlsflow ! stackfilter ! appsink name=out" +
      camera + "d.sink_left" + camera + "d.sink_right");
  EXPECT_EQ(pipeline.pull_all().size(), 3);
}

}  // namespace
}  // namespace cellmat::testing
