// Segments, gaps, tags, seeks and restarts.
#include <gst/cellmat/meta.h>

#include "gst-plugins/support/every_element.h"

namespace cellmat::testing {
namespace {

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

TEST(Segments, BreakTheFlowUnlessTheyGoOnFromTheLast) {
  const MovingScene scene = shifted_scene();
  for (const GstClockTime start : {kFrameTime, 9 * kFrameTime, GstClockTime{0}}) {
    Harness harness("dlsflow output=meta");
    harness.process(scene.first);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = segment.time = start;
    segment.base = kFrameTime;
    harness.main.send(gst_event_new_segment(&segment));
    harness.main.push(scene.second, start);
    const std::string reference = field_of(harness.pull().meta(CELLMAT_FLOW_META), "reference-pts");
    EXPECT_EQ(reference == "0", start == kFrameTime) << start;
  }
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

TEST_P(EveryElement, PlaysBackwards) {
  Pipeline pipeline(line("videotestsrc ! video/x-raw,width=40,height=30,framerate=25/1"));
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
  ASSERT_TRUE(gst_element_seek(pipeline.get(), -2, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 4 * kFrameTime - 1));
  std::vector<GstClockTime> times;
  for (const Video& frame : pipeline.pull_all()) times.push_back(time_of(frame) / kFrameTime);
  EXPECT_THAT(times, ::testing::ElementsAre(3, 2, 1, 0));
}

TEST_P(EveryElement, ForwardsTagsBeforeAndBetweenFrames) {
  Harness harness(GetParam());
  for (const char* title : {"before", "between"}) {
    harness.main.send(gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, title, nullptr)));
    harness.process(first_);
    const Ref<GstEvent> event = harness.wait_for(GST_EVENT_TAG);
    ASSERT_TRUE(event);
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    const gchar* forwarded = nullptr;
    gst_tag_list_peek_string_index(tags, GST_TAG_TITLE, 0, &forwarded);
    EXPECT_STREQ(forwarded, title);
  }
}

TEST_P(EveryElement, GivesAFreshElementsResultAfterAFlushOrADiscontinuity) {
  const std::string description =
      GetParam() + (name() == "stackfilter" || name() == "dlsdenoise" ? "" : " temporal=true");
  const Bytes fresh = Harness(description).process(first_, second_).bytes();
  Harness harness(description);
  for (const bool is_flushed : {true, false}) {
    harness.process(noise_in("RGB", 1), noise_in("RGB", 2));
    const guint32 seqnum = gst_util_seqnum_next();
    for (Harness::Feed* feed : {&harness.main, &harness.side}) {
      if (is_flushed && feed->harness) feed->flush(seqnum);
    }
    harness.main.push(first_, 0, is_flushed ? GstBufferFlags{} : GST_BUFFER_FLAG_DISCONT);
    if (harness.side.harness) harness.side.push(second_, 0);
    EXPECT_EQ(harness.pull().bytes(), fresh) << is_flushed;
  }
}

}  // namespace
}  // namespace cellmat::testing
