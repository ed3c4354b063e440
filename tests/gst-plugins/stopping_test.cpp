// A flush or a change of state does not wait for a frame that takes many seconds.
#include <gtest/gtest.h>

#include "gst-plugins/support/pipeline.h"

namespace cellmat::testing {
namespace {

class LongFrame : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    // The first frame of dlsflow has none before it, and takes no time.
    const GstClockTime deadline = gst_util_get_timestamp() + kPatience;
    while (processed() < short_frames() && gst_util_get_timestamp() < deadline) g_usleep(1000);
    g_usleep(200'000);
  }

  static guint64 short_frames() { return GetParam() == "dlsflow" ? 1 : 0; }
  guint64 processed() const { return statistic(element_.get(), "processed"); }

  Pipeline pipeline_{
      "videotestsrc pattern=snow ! capsfilter name=size caps=video/x-raw,format=GRAY8,width=2560,"
      "height=1440 ! " +
      GetParam() +
      " name=e speed-preset=reference n-threads=1 ! appsink name=out sync=0 max-buffers=2"};
  const Ref<GstElement> element_ = pipeline_.element("e");
};

INSTANTIATE_TEST_SUITE_P(, LongFrame,
                         ::testing::Values("dlsflow", "spasm", "dlsstereo packing=side-by-side"),
                         [](const auto& each) {
                           return each.param.substr(0, each.param.find(' '));
                         });

TEST_P(LongFrame, IsGivenUpOnStopping) {
  gst_element_set_state(pipeline_.get(), GST_STATE_READY);
  EXPECT_EQ(processed(), short_frames());
  EXPECT_EQ(pipeline_.error(), "");
}

TEST_P(LongFrame, IsGivenUpOnAFlushAndTheStreamGoesOn) {
  gst_util_set_object_arg(G_OBJECT(element_.get()), "speed-preset", "fast");
  gst_util_set_object_arg(G_OBJECT(pipeline_.element("size").get()), "caps",
                          "video/x-raw,format=GRAY8,width=64,height=48");
  ASSERT_TRUE(pipeline_.seek(0, GST_SEEK_FLAG_FLUSH, 100 * GST_MSECOND));
  const std::vector<Video> frames = pipeline_.pull_all();
  ASSERT_FALSE(frames.empty());
  EXPECT_EQ(frames[0].size().height, 48);
  EXPECT_EQ(processed(), short_frames() + frames.size());
  EXPECT_EQ(pipeline_.error(), "");
}

}  // namespace
}  // namespace cellmat::testing
