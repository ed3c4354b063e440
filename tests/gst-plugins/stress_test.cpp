// Seeks, state changes, events and properties at random, from several threads at once. A deadlock
// shows as this program's time limit.
#include <atomic>
#include <random>
#include <thread>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

struct Knob {
  const char* element;
  const char* property;
  std::vector<const char*> values;  ///< The first is the one that the pipeline starts with.
};

const std::vector<Knob> kKnobs{
    {"filter", "filter", {"impulse", "median3x3", "median5x5"}},
    {"filter", "planes", {"7", "0", "5"}},
    {"filter", "n-threads", {"0", "1", "2"}},
    {"stereo", "num-disparities", {"16", "4", "40"}},
    {"stereo", "temporal", {"false", "true"}},
    {"stereo", "max-skew", {"-1", "0", "90000000"}},
    {"stereo", "output", {"raw", "picture", "meta"}},
    {"stereo", "qos", {"true", "false"}},
    {"spasm", "num-superpixels", {"20", "1", "90"}},
    {"spasm", "temporal", {"false", "true"}},
    {"spasm", "output", {"meta", "picture", "raw"}},
    {"spasm", "n-threads", {"0", "1"}},
    {"flow", "speed-preset", {"fast", "balanced"}},
    {"flow", "direction", {"forward", "backward"}},
    {"flow", "output", {"meta", "picture", "raw"}},
};

class Stress : public ::testing::TestWithParam<int> {
 protected:
  static constexpr int kSteps = 150;

  Stress() { reset_knobs(); }

  // An appsink that waits on EOS for its frames to be pulled can deadlock on a quick pause and
  // play, whatever is upstream.
  static std::string line() {
    const std::string source =
        " videotestsrc pattern=ball ! video/x-raw,format=I420,width=48,height=32,framerate=25/1 ! ";
    return source +
           "stackfilter name=filter ! tee name=t t. ! queue max-size-buffers=3 ! spasm.sink "
           "t. ! queue max-size-buffers=3 ! stereo.sink_left" +
           source +
           "stereo.sink_right dlsstereo name=stereo ! spasm.sink_density "
           "spasm name=spasm ! dlsflow name=flow ! "
           "appsink name=out sync=0 max-buffers=8 drop=1 wait-on-eos=0";
  }

  void turn(const Knob& knob, const char* value) const {
    gst_util_set_object_arg(G_OBJECT(pipeline_.element(knob.element).get()), knob.property, value);
  }

  void reset_knobs() const {
    for (const Knob& knob : kKnobs) turn(knob, knob.values.front());
  }

  void turn_a_knob(std::mt19937& random) const {
    const Knob& knob = kKnobs[random() % kKnobs.size()];
    turn(knob, knob.values[random() % knob.values.size()]);
    statistic(pipeline_.element(knob.element).get(), "processed");
  }

  void change_state(std::mt19937& random) const {
    constexpr GstState kStates[] = {GST_STATE_NULL,    GST_STATE_READY,   GST_STATE_PAUSED,
                                    GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING};
    gst_element_set_state(pipeline_.get(), kStates[random() % std::size(kStates)]);
  }

  void send_an_event(std::mt19937& random) {
    const GstClockTime start = random() % 50 * kFrameTime;
    const GstClockTime stop = start + (1 + random() % 40) * kFrameTime;
    gint64 position = 0;
    switch (random() % 5) {
      case 0:
        gst_element_send_event(pipeline_.element("out").get(),
                               gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, kFrameTime, start));
        break;
      case 1:
        gst_element_send_event(pipeline_.element("out").get(), gst_event_new_reconfigure());
        break;
      case 2: gst_element_query_position(pipeline_.get(), GST_FORMAT_TIME, &position); break;
      default: pipeline_.seek(start, GST_SEEK_FLAG_FLUSH, stop);
    }
  }

  std::vector<Bytes> play_a_few_frames() {
    EXPECT_TRUE(pipeline_.go_to(GST_STATE_PAUSED)) << pipeline_.error();
    EXPECT_TRUE(pipeline_.seek(GST_SECOND, GST_SEEK_FLAG_FLUSH, GST_SECOND + 4 * kFrameTime));
    std::vector<Bytes> frames;
    const Ref<GstPad> sink =
        adopt(gst_element_get_static_pad(pipeline_.element("out").get(), "sink"));
    for (const Video& frame : pipeline_.pull_all()) {
      // After a flush, GStreamer 1.20's appsink may put the caps from before on its samples.
      frames.push_back(
          Video(adopt(gst_pad_get_current_caps(sink.get())), adopt(gst_buffer_ref(frame.buffer())))
              .bytes());
    }
    return frames;
  }

  Pipeline pipeline_{line()};
};

INSTANTIATE_TEST_SUITE_P(, Stress, ::testing::Range(0, 6));

TEST_P(Stress, LeavesAPipelineThatPlaysAsANewOneDoes) {
  const std::vector<Bytes> fresh = play_a_few_frames();
  ASSERT_EQ(fresh.size(), 4);

  const auto at_random = [](int seed, int longest_pause, const auto& action) {
    return std::jthread([=] {
      std::mt19937 random(3 * GetParam() + seed);
      for (int step = 0; step < kSteps * 1000 / longest_pause; ++step) {
        action(random);
        g_usleep(random() % (4 * longest_pause));
      }
    });
  };
  {
    const std::jthread threads[] = {
        at_random(0, 500, [this](auto& random) { turn_a_knob(random); }),
        at_random(1, 1000, [this](auto& random) { send_an_event(random); }),
        at_random(2, 3000, [this](auto& random) { change_state(random); })};
  }
  EXPECT_EQ(pipeline_.error(), "");
  reset_knobs();
  EXPECT_EQ(play_a_few_frames(), fresh);
}

TEST(Restarts, AHundredLeaveNoPoolAlive) {
  int alive = 0;
  Pipeline pipeline(
      "videotestsrc ! video/x-raw,width=32,height=16 ! stackfilter ! dlsflow output=meta ! spasm "
      "output=meta ! dlsstereo packing=top-bottom ! appsink name=out sync=0 max-buffers=1");
  for (int run = 0; run < 100; ++run) {
    ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
    ++alive;
    g_object_weak_ref(
        G_OBJECT(pipeline.pull().value().buffer()->pool),
        [](gpointer count, GObject* /*pool*/) { --*static_cast<int*>(count); }, &alive);
    ASSERT_TRUE(pipeline.go_to(GST_STATE_NULL));
    ASSERT_LE(alive, 1);  // appsink keeps its last sample.
  }
}

}  // namespace
}  // namespace cellmat::testing
