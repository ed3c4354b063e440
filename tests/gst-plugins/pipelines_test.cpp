// The elements among real sources, codecs and files.
#include <gtest/gtest.h>

#include "cellular/stack_filter.h"
#include "cellular/stereo.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

void write_png(const Pixels<std::uint8_t>& pixels, const char* path) {
  Harness encoder("pngenc");
  const Video png = encoder.process(pixels);
  const Bytes bytes = png.bytes();
  ASSERT_TRUE(g_file_set_contents(path, reinterpret_cast<const char*>(bytes.data()), bytes.size(),
                                  nullptr));
}

void write_avi(const std::string& path, int frames) {
  ASSERT_EQ(Pipeline("videotestsrc pattern=ball num-buffers=" + std::to_string(frames) +
                     " ! video/x-raw,format=I420,width=64,height=48,framerate=25/1 ! jpegenc ! "
                     "avimux ! filesink location=" +
                     path)
                .run(),
            "");
}

// Seeks about, and expects the frames that an undisturbed run gave.
void expect_seeks_to_repeat(Pipeline& pipeline, int frames) {
  ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
  const std::vector<Video> whole = pipeline.pull_all();
  ASSERT_EQ(whole.size(), frames);
  for (const int start : {5, 0, frames - 1, 2}) {
    ASSERT_TRUE(pipeline.seek(kFrameTime));
    ASSERT_TRUE(pipeline.seek(start * kFrameTime));
    const std::vector<Video> rest = pipeline.pull_all();
    ASSERT_EQ(rest.size(), frames - start);
    for (std::size_t i = 0; i < rest.size(); ++i) {
      EXPECT_EQ(rest[i].bytes(), whole[start + i].bytes());
    }
  }
}

class Pipelines : public ::testing::Test {
  const WorkingFolder folder_;
};

TEST_F(Pipelines, DenoiseAndSegmentAFile) {
  write_avi("in.avi", 4);
  cellular::StackFilter::built_in().save("my.stackfilter");
  Pipeline pipeline(
      "filesrc location=in.avi ! decodebin ! videoconvert ! stackfilter location=my.stackfilter ! "
      "spasm num-superpixels=600 ! videoconvert ! appsink name=out");
  EXPECT_EQ(pipeline.pull_all().size(), 4);
}

TEST_F(Pipelines, WriteTheCoresDisparityToASixteenBitPng) {
  const MovingScene scene = shifted_scene();
  write_png(scene.first, "left.png");
  write_png(scene.second, "right.png");
  ASSERT_EQ(Pipeline("dlsstereo name=s num-disparities=128 output=raw ! videoconvert ! pngenc ! "
                     "filesink location=d.png "
                     "filesrc location=left.png  ! pngdec ! videoconvert ! s.sink_left "
                     "filesrc location=right.png ! pngdec ! videoconvert ! s.sink_right")
                .run(),
            "");

  Pixels<std::uint16_t> expected(kSize.width, kSize.height);
  cellular::StereoMatcher({.num_disparities = 128})
      .compute(scene.first.image(), scene.second.image(), {.encoded = expected.view()});
  const std::vector<Video> written =
      Pipeline("filesrc location=d.png ! pngdec ! appsink name=out").pull_all();
  ASSERT_EQ(written.size(), 1);
  EXPECT_EQ(written[0].format(), "GRAY16_BE");
  EXPECT_EQ(written[0].component(), expected);
}

TEST_F(Pipelines, SeekWithAStillDensityMap) {
  write_avi("in.avi", 8);
  write_png(shifted_scene().first, "density.png");
  Pipeline pipeline(
      "filesrc location=in.avi ! avidemux ! jpegdec ! spasm name=s num-superpixels=30 output=raw ! "
      "appsink name=out sync=0 filesrc location=density.png ! pngdec ! s.sink_density");
  expect_seeks_to_repeat(pipeline, 8);
}

TEST_F(Pipelines, SeekWithSuperpixelsThatFollowDisparity) {
  write_avi("in.avi", 8);
  const std::string source = " filesrc location=in.avi ! avidemux ! jpegdec ! ";
  Pipeline pipeline(
      "dlsstereo name=d output=raw ! s.sink_density spasm name=s num-superpixels=30 ! "
      "appsink name=out sync=0" +
      source + "tee name=t t. ! queue ! s.sink t. ! queue ! d.sink_left" + source + "d.sink_right");
  expect_seeks_to_repeat(pipeline, 8);
}

TEST_F(Pipelines, SeekWithBothViewsFromOneFile) {
  write_avi("in.avi", 8);
  Pipeline pipeline(
      "filesrc location=in.avi ! avidemux ! jpegdec ! tee name=t t. ! d.sink_left "
      "t. ! d.sink_right dlsstereo name=d ! appsink name=out sync=0");
  expect_seeks_to_repeat(pipeline, 8);
}

TEST_F(Pipelines, RunFromALiveSource) {
  const std::string camera =
      " videotestsrc is-live=1 num-buffers=3 ! video/x-raw,width=64,height=48 ! ";
  Pipeline pipeline(
      "dlsstereo name=d max-skew=60000000000 ! spasm ! dlsflow ! stackfilter ! appsink name=out" +
      camera + "d.sink_left" + camera + "d.sink_right");
  EXPECT_EQ(pipeline.pull_all().size(), 3);
}

}  // namespace
}  // namespace cellmat::testing
