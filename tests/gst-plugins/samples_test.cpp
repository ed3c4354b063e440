// samples/gstreamer, run as a user would run them.
#include <algorithm>

#include "gst-plugins/support/files.h"
#include "support/folders.h"

namespace cellmat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;

class Samples : public ::testing::Test {
 protected:
  Samples() {
    write_png(scene_.first, "left view.png");
    write_png(scene_.second, "right view.png");
  }

  /// What the command prints. The samples are on its path.
  static std::string run(const std::string& command, bool succeeds = true) {
    const int status = std::system(("export PATH='" SOURCE_FOLDER "/samples/gstreamer:" +
                                    cellular::testing::in_build("samples") + "':\"$PATH\"; " +
                                    command + " >log 2>&1")
                                       .c_str());
    gchar* log = nullptr;
    g_file_get_contents("log", &log, nullptr, nullptr);
    EXPECT_EQ(status == 0, succeeds) << log;
    return adopt(log).get();
  }

  /// Two side-by-side frames with a disparity of 5, which move 2 pixels right and 1 up.
  static void write_stereo_video() {
    const Pixels<std::uint8_t> wall = shifted_scene(0, {120, 80}).first;
    for (const int time : {0, 1}) {
      Pixels<std::uint8_t> frame(192, 64, 3);
      for (int y = 0; y < frame.height; ++y) {
        for (const int view : {0, 1}) {
          std::copy_n(&wall.at(8 - 2 * time + 5 * view, y + time), 96 * 3, &frame.at(96 * view, y));
        }
      }
      write_png(frame, time == 0 ? "0.png" : "1.png");
    }
    ASSERT_EQ(
        Pipeline(
            "multifilesrc location=%d.png caps=image/png,framerate=25/1 ! pngdec ! videoconvert ! "
            "avenc_ffv1 ! matroskamux ! filesink location=stereo.mkv")
            .run(),
        "");
  }

  const WorkingFolder folder_;
  const MovingScene scene_ = shifted_scene(4, {320, 200});
};

TEST_F(Samples, FileWritesEveryFrame) {
  write_avi("my video!.avi", 5);
  run("file.sh 'my video!.avi' out.webm");
  EXPECT_EQ(frames_of("out.webm").size(), 5);
}

TEST_F(Samples, CameraTakesAWebcamsFormat) {
  run("CAMERA='videotestsrc is-live=1 num-buffers=3 ! video/x-raw,format=YUY2,width=64,height=48' "
      "SCREEN='pngenc ! multifilesink location=last.png' camera.sh");
  EXPECT_TRUE(frames_of("last.png").at(0).size() == (cellular::Size{64, 48}));
}

TEST_F(Samples, StereoPairWritesTheDisparity) {
  run("stereo-pair.sh 'left view.png' 'right view.png' out.png");
  const Pixels<std::uint16_t> result = frames_of("out.png").at(0).component();
  EXPECT_NEAR(result.at(30, 20), 4 * 256, 128);
  EXPECT_NEAR(result.at(160, 100), 8 * 256, 128);
}

TEST_F(Samples, DepthSuperpixelsDrawsWhatTheTwoElementsGive) {
  run("depth-superpixels.sh 'left view.png' 'right view.png' out.png 16");
  const Video disparity =
      Harness("dlsstereo output=raw num-disparities=16").process(scene_.first, scene_.second);
  EXPECT_TRUE(frames_of("out.png").at(0).rgb() ==
              Harness("spasm num-superpixels=1000", true).process(scene_.first, disparity).rgb());
}

TEST_F(Samples, CReadsTheFlow) {
  write_stereo_video();
  EXPECT_THAT(run("read_meta stereo.mkv"),
              MatchesRegex("0.00 s: 0.0 0.0\n0.04 s: (1.9|2.0|2.1) -(0.9|1.0|1.1)\n"));
  EXPECT_THAT(run("read_meta absent.mkv", false), HasSubstr("not found"));
}

TEST_F(Samples, PythonReadsEachResultIntoNumPy) {
  write_stereo_video();
  EXPECT_EQ(run("read_results.py stereo.mkv"),
            "0.00 s: 400 superpixels, median disparity 5.0, median motion 0.0 0.0\n"
            "0.04 s: 400 superpixels, median disparity 5.0, median motion 2.0 -1.0\n");
  EXPECT_THAT(run("read_results.py absent.mkv", false), HasSubstr("absent.mkv: "));
}

}  // namespace
}  // namespace cellmat::testing
