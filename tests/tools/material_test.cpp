// The forms in which train takes its images and its window.
#include <opencv2/videoio.hpp>

#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

class Material : public Command {
 protected:
  // A still scene with new noise in each frame, as lossless videos and as folders of frames.
  void film(int frames) {
    for (const std::string name : {"still", "grainy"}) {
      std::filesystem::create_directory(folder_ / name);
      cv::VideoWriter video(folder_ / (name + ".mkv"), cv::CAP_FFMPEG,
                            cv::VideoWriter::fourcc('F', 'F', 'V', '1'), 25, scene(1).size());
      ASSERT_TRUE(video.isOpened());
      for (int i = 1; i <= frames; ++i) {
        cv::Mat frame;
        cv::cvtColor(name == "still" ? scene(1) : with_impulses(scene(1), i), frame,
                     cv::COLOR_GRAY2BGR);
        video.write(frame);
        put(cv::format("%s/frame%d.png", name.c_str(), i), frame);
      }
    }
  }

  double held_out_psnr(const std::string& arguments) {
    return Json::parse(
        succeed("train --json -o f.stackfilter " + arguments))["scores"]["trained"]["psnr"];
  }
};

TEST_F(Material, AFolderIsItsImages) {
  EXPECT_EQ(trained("--pair clean noisy"),
            trained("--pair clean/1.png noisy/1.png --pair clean/2.png noisy/2.png --threads 1"));
  EXPECT_EQ(trained("--noise gaussian:9 clean"),
            trained("--noise gaussian:9 clean/2.png clean/1.png"));
}

TEST_F(Material, AVideoIsItsFramesInTheirNaturalOrder) {
  film(11);
  for (const std::string window : {"3x3", "ball7"}) {
    EXPECT_EQ(trained("--pair still.mkv grainy.mkv --window " + window),
              trained("--pair still grainy --window " + window));
  }
  EXPECT_THAT(succeed("inspect f.stackfilter"), HasSubstr("latency: 1\n"));
  EXPECT_THAT(run("denoise --filter f.stackfilter noisy/1.png -o a.png").err,
              HasSubstr("made for video"));
  expect_failure("train --pair still.mkv clean -o f.stackfilter",
                 "has 11 frame(s), but 'clean' has 2");
}

TEST_F(Material, OtherFramesHelpOnAStillScene) {
  film(8);
  const std::string material = "--noise impulse:0.1 still.mkv --window ";
  EXPECT_GT(held_out_psnr(material + "ball7"), held_out_psnr(material + "3x3") + 1);
}

TEST_F(Material, OnlySomeFramesOfALongVideoAreTaken) {
  film(9);
  const Outcome outcome = run("train --noise impulse:0.1 still.mkv --frames 4 -o f.stackfilter");
  EXPECT_THAT(outcome.err, HasSubstr("taking 4 of the 9 frames"));
  EXPECT_THAT(succeed("inspect f.stackfilter"),
              HasSubstr(cv::format("pixels: %d\n", 4 * 96 * 120)));
}

TEST_F(Material, TwoNoisyCopiesTrainAFilterThatBeatsTheMedian) {
  put("again.png", with_impulses(scene(1), 9));
  trained("--pair again.png noisy/1.png --loss mae");
  succeed("denoise --filter f.stackfilter noisy/2.png -o result.png");
  EXPECT_GT(cv::PSNR(image("result.png"), scene(2)),
            cv::PSNR(median_of(image("noisy/2.png"), 3), scene(2)) + 1);
}

TEST_F(Material, AWindowMayBeNamedDrawnOrInAFile) {
  put_text("cross.txt", "\xEF\xBB\xBF. x .\r\nx x x\r\n. x .\r\n");
  EXPECT_EQ(trained("--pair clean noisy --window cross.txt"),
            trained("--pair clean noisy --window .x./xxx/.x."));
  EXPECT_EQ(trained("--pair clean noisy --window 3x2"),
            trained("--pair clean noisy --window xxx/xXx"));
}

}  // namespace
}  // namespace cellular::testing
