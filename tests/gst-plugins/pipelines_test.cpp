// The elements among real sources, codecs and files.
#include <gtest/gtest.h>

#include <list>
#include <map>
#include <regex>

#include "cellular/stack_filter.h"
#include "cellular/stereo.h"
#include "gst-plugins/support/files.h"

namespace cellmat::testing {
namespace {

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

TEST_F(Pipelines, KeepRawOutputExactThroughFfv1) {
  const auto source = [](int shift) {
    return " videotestsrc num-buffers=3 pattern=zone-plate kx2=20 ky2=9 kt=4 xoffset=" +
           std::to_string(shift) + " ! video/x-raw,width=66,height=48 ! ";
  };
  for (const std::string& element :
       {source(0) + "spasm output=raw",
        source(0) + "s.sink_left" + source(3) + "s.sink_right dlsstereo name=s output=raw"}) {
    ASSERT_EQ(Pipeline(element + " ! avenc_ffv1 ! matroskamux ! filesink location=raw.mkv").run(),
              "");
    const std::vector<Video> direct = Pipeline(element + " ! appsink name=out sync=0").pull_all();
    const std::vector<Video> stored = frames_of("raw.mkv");
    ASSERT_EQ(stored.size(), 3);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(stored[i].component(), direct[i].component());
  }
}

TEST_F(Pipelines, LinkADecoderWithNoConverter) {
  write_avi("in.avi", 3);
  for (const std::string element :
       {"stackfilter", "spasm", "dlsflow", "dlsstereo packing=top-bottom"}) {
    EXPECT_EQ(
        Pipeline("filesrc location=in.avi ! decodebin ! " + element + " ! appsink name=out sync=0")
            .pull_all()
            .size(),
        3);
  }
  EXPECT_EQ(Pipeline("dlsstereo name=s ! appsink name=out sync=0 filesrc location=in.avi ! "
                     "decodebin ! s.sink_left filesrc location=in.avi ! decodebin ! s.sink_right")
                .pull_all()
                .size(),
            3);
}

TEST_F(Pipelines, MakeSuperpixelsSmallerOnNearThings) {
  const MovingScene scene = cellular::testing::moving_scene({200, 150}, {-3, 0}, {-12, 0});
  write_png(scene.first, "left.png");
  write_png(scene.second, "right.png");
  const Pixels<std::uint16_t> labels =
      Pipeline(
          "spasm name=p output=raw num-superpixels=200 ! appsink name=out "
          "dlsstereo name=s num-disparities=16 output=raw ! p.sink_density "
          "filesrc location=left.png ! pngdec ! tee name=t t. ! queue ! p.sink t. ! queue ! "
          "s.sink_left "
          "filesrc location=right.png ! pngdec ! s.sink_right")
          .pull_all()
          .at(0)
          .component();
  std::map<int, int> areas;
  for (const int label : labels.values) ++areas[label];
  // Each pixel counts for its share of its superpixel.
  std::array<double, 2> superpixels{};
  std::array<double, 2> pixels{};
  for (std::size_t i = 0; i < labels.values.size(); ++i) {
    const bool is_near = scene.motion.values[i].u < -6;
    superpixels[is_near] += 1.0 / areas[labels.values[i]];
    ++pixels[is_near];
  }
  EXPECT_NEAR((superpixels[1] / pixels[1]) / (superpixels[0] / pixels[0]), 4, 1.5);
}

TEST_F(Pipelines, ShareOnePoolOfThreads) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  std::list<Pipeline> pipelines;
  for (int i = 0; i < 16; ++i) {
    Pipeline& pipeline = pipelines.emplace_back(
        "videotestsrc ! stackfilter name=f n-threads=1 ! appsink name=out sync=0 max-buffers=1");
    ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
  }
  const auto before = threads();
  for (Pipeline& pipeline : pipelines) {
    g_object_set(pipeline.element("f").get(), "n-threads", 0U, nullptr);
    for (int frame = 0; frame < 4; ++frame) pipeline.pull();
  }
  EXPECT_LT(threads() - before, g_get_num_processors());
}

TEST_F(Pipelines, LoopWithSegmentSeeksThoughOneInputIsShorter) {
  write_avi("5.avi", 5);
  write_avi("3.avi", 3);
  for (const std::string pads : {"spasm name=e ! fakesink 5 e.sink 3 e.sink_density",
                                 "spasm name=e ! fakesink 3 e.sink 5 e.sink_density",
                                 "dlsstereo name=e ! fakesink 3 e.sink_left 5 e.sink_right",
                                 "dlsstereo name=e ! fakesink 5 e.sink_left 3 e.sink_right"}) {
    Pipeline pipeline(std::regex_replace(pads, std::regex("[35]"),
                                         "filesrc location=$&.avi ! avidemux ! jpegdec !"));
    ASSERT_TRUE(pipeline.go_to(GST_STATE_PAUSED));
    ASSERT_TRUE(pipeline.seek(0, GstSeekFlags(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT)));
    ASSERT_TRUE(pipeline.go_to(GST_STATE_PLAYING));
    for (int loop = 0; loop < 4; ++loop) {
      ASSERT_TRUE(pipeline.wait_for(GST_MESSAGE_SEGMENT_DONE)) << pads;
      ASSERT_TRUE(pipeline.seek(0, loop < 3 ? GST_SEEK_FLAG_SEGMENT : GST_SEEK_FLAG_NONE));
    }
    EXPECT_EQ(pipeline.run(), "");
  }
}

TEST_F(Pipelines, EndThoughTheLongerInputIsEndlessAndHasOtherBranches) {
  const std::string sources =
      " videotestsrc num-buffers=2 ! video/x-raw,width=32,height=16 ! identity name=s"
      " videotestsrc ! video/x-raw,width=32,height=16 ! tee name=t ! queue ! fakesink";
  for (const std::string pads : {"dlsstereo name=e ! fakesink s. ! e.sink_left t. ! e.sink_right",
                                 "dlsstereo name=e ! fakesink t. ! e.sink_left s. ! e.sink_right",
                                 "spasm name=e ! fakesink s. ! e.sink t. ! e.sink_density"}) {
    Pipeline pipeline(pads + sources);
    EXPECT_EQ(pipeline.run(), "") << pads;
  }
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

}  // namespace
}  // namespace cellmat::testing
