#include <gtest/gtest.h>

#include <cmath>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

Video scene_at(float time) {
  return cellular::testing::moving_scene({131, 97}, {-4 * time, 0}, {8 * time, 4 * time}).second;
}

double mean_gap(const Video& a, const Video& b, int component) {
  const auto first = a.component(component).values;
  const auto second = b.component(component).values;
  double total = 0;
  for (std::size_t i = 0; i < first.size(); ++i) total += std::abs(first[i] - second.at(i));
  return total / static_cast<double>(first.size());
}

std::string ball_through(const std::string& from, int frames, const std::string& element,
                         const std::string& to) {
  return "videotestsrc pattern=ball num-buffers=" + std::to_string(frames) +
         " ! video/x-raw,format=I420,width=64,height=48,framerate=" + from + " ! " + element +
         " ! video/x-raw,framerate=" + to + " ! appsink name=out sync=false";
}

std::vector<Video> frames_of(const std::string& line) {
  Pipeline pipeline(line);
  EXPECT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
  return pipeline.pull_all();
}

TEST(DlsInterpolate, MakesTheFrameBetweenInEveryFormatAndPassesTheOthersUntouched) {
  const std::array scenes{scene_at(0), scene_at(0.5F), scene_at(1)};
  for (const std::string& format : input_formats()) {
    Harness harness("dlsinterpolate speed-preset=fast");
    harness.accept_only("video/x-raw,framerate=50/1");
    const std::array frames{scenes[0].as(format), scenes[1].as(format), scenes[2].as(format)};
    harness.main.push(frames[0], 0);
    harness.main.push(frames[2].scattered(), kFrameTime);
    EXPECT_EQ(harness.pull().bytes(), frames[0].bytes()) << format;
    const Video middle = harness.pull();
    for (int c = 0; c < (format.starts_with("GRAY") ? 1 : 3); ++c) {
      EXPECT_LT(mean_gap(middle, frames[1], c), 0.5 * mean_gap(frames[0], frames[1], c))
          << format << c;
    }
    const Video last = harness.pull();
    EXPECT_EQ(last.bytes(), frames[2].bytes()) << format;
    EXPECT_EQ(gst_buffer_n_memory(last.buffer()), 1U) << format;
  }
}

TEST(DlsInterpolate, SpacesItsFramesEvenlyForTheWholeDurationAtAnyRateAndSpeed) {
  struct Case {
    int frames;
    int seconds;
    double speed;
    std::size_t count;
  };
  const std::vector<Video> input = frames_of(ball_through("24/1", 12, "identity", "24/1"));
  for (const Case each : {Case{60, 1, 1, 30},
                          {10, 1, 1, 5},
                          {30000, 1001, 1, 15},
                          {24, 1, 0.25, 48},
                          {24, 1, 2, 6}}) {
    const std::string rate = std::to_string(each.frames) + "/" + std::to_string(each.seconds);
    const std::vector<Video> output = frames_of(
        ball_through("24/1", 12, "dlsinterpolate rate=" + std::to_string(each.speed), rate));
    ASSERT_EQ(output.size(), each.count) << rate << each.speed;
    const auto time = [&](std::size_t n) {
      return gst_util_uint64_scale(n * GST_SECOND, each.seconds, each.frames);
    };
    for (std::size_t i = 0; i < each.count; ++i) {
      EXPECT_EQ(time_of(output[i]), time(i));
      EXPECT_EQ(GST_BUFFER_DURATION(output[i].buffer()), time(i + 1) - time(i));
      const double source =
          std::min(static_cast<double>(i) * 24 * each.speed * each.seconds / each.frames, 11.);
      if (source == std::floor(source)) {
        EXPECT_EQ(output[i].bytes(), input.at(static_cast<std::size_t>(source)).bytes())
            << rate << ' ' << i;
      }
    }
  }
}

TEST(DlsInterpolate, SeeksAndTheDurationAreInTheOutputsTime) {
  const std::vector<Video> input = frames_of(ball_through("10/1", 40, "identity", "10/1"));
  Pipeline pipeline(ball_through("10/1", 400, "dlsinterpolate rate=0.5", "10/1"));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
  gint64 duration = 0;
  ASSERT_TRUE(gst_element_query_duration(pipeline.get(), GST_FORMAT_TIME, &duration));
  EXPECT_EQ(duration, 80 * GST_SECOND);
  ASSERT_TRUE(pipeline.seek(GST_SECOND, GST_SEEK_FLAG_FLUSH, 2 * GST_SECOND));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
  const std::vector<Video> output = pipeline.pull_all();
  ASSERT_EQ(output.size(), 10U);
  EXPECT_EQ(time_of(output[0]), GST_SECOND);
  EXPECT_EQ(output[2].bytes(), input[6].bytes());
}

TEST(DlsInterpolate, RepeatsAFrameAcrossACutOrABreakAndReportsALatencyOfOneFrame) {
  Harness harness("dlsinterpolate");
  harness.accept_only("video/x-raw,framerate=50/1");
  const auto unrelated = cellular::testing::noise<std::uint8_t>({131, 97}, 3, 1);
  harness.main.push(scene_at(0), 0);
  harness.main.push(unrelated, kFrameTime);
  harness.main.push(scene_at(1), 3 * kFrameTime + 3 * GST_MSECOND, GST_BUFFER_FLAG_DISCONT);
  harness.main.push(unrelated, 2 * kFrameTime);
  harness.main.push(scene_at(0), 100 * kFrameTime, GST_BUFFER_FLAG_DISCONT);
  const std::array frames{scene_at(0), Video(unrelated), scene_at(1)};
  for (const auto& [frame, milliseconds] : {std::pair{0, 0},
                                            {0, 20},
                                            {1, 40},
                                            {1, 60},
                                            {1, 80},
                                            {1, 100},
                                            {2, 120},
                                            {2, 140},
                                            {0, 4000}}) {
    const Video result = harness.pull();
    EXPECT_EQ(time_of(result), milliseconds * GST_MSECOND);
    EXPECT_EQ(result.bytes(), frames.at(frame).bytes()) << milliseconds;
  }
  const Ref<GstMessage> cut = harness.message(GST_MESSAGE_ELEMENT);
  EXPECT_EQ(field_of(gst_message_get_structure(cut.get()), "pts"), std::to_string(kFrameTime));
  EXPECT_EQ(gst_harness_query_latency(harness.main.harness), kFrameTime);
}

TEST(DlsInterpolate, PassesFramesUntouchedAfterAClippedOneOrARepeatedTime) {
  Harness harness("dlsinterpolate");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = kFrameTime * 7 / 4;
  harness.main.push(scene_at(0), 0);
  harness.pull();
  harness.main.send(gst_event_new_segment(&segment));
  harness.main.duration = kFrameTime / 4;
  harness.main.push(scene_at(1), segment.start);
  harness.main.duration = kFrameTime;
  for (const int i : {2, 3, 4, 5}) harness.main.push(scene_at(i), (i == 4 ? 3 : i) * kFrameTime);
  for (const int i : {1, 2, 3, 4, 5}) {
    const Video result = harness.pull();
    EXPECT_EQ(time_of(result), i * kFrameTime);
    EXPECT_EQ(result.bytes(), scene_at(i).bytes()) << i;
  }
}

TEST(DlsInterpolate, RefusesInterlacedVideo) {
  Harness harness("dlsinterpolate");
  harness.main.push(scene_at(0).labelled(",interlace-mode=interleaved"), 0);
  EXPECT_THAT(harness.error(), ::testing::HasSubstr("put deinterlace before it"));
}

}  // namespace
}  // namespace cellmat::testing
