// samples/demo.sh, on a generated video and stereo pair.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "fixtures.h"
#include "support/folders.h"

namespace {

using testing::HasSubstr;

class Demo : public testing::Test {
 protected:
  Demo() {
    cv::imwrite(folder_ / "left.png", scene_.first);
    cv::imwrite(folder_ / "right.png", scene_.second);
    cv::VideoWriter video(folder_ / "my video!.avi", cv::VideoWriter::fourcc('M', 'J', 'P', 'G'),
                          30, scene_.first.size());
    for (int i = 0; i < 6; ++i) video << (i % 2 == 0 ? scene_.first : scene_.second);
  }

  fixtures::Folder::Outcome run(const std::string& video) const {
    return folder_.run("FRAMES=4 '" SOURCE_FOLDER "/samples/demo.sh' '" +
                       cellular::testing::in_build("") + "' out '" + video +
                       "' left.png right.png");
  }

  const fixtures::Folder folder_;
  const fixtures::Scene scene_{{-3, 0}, {-11, 0}};
};

TEST_F(Demo, WritesAVideoAndAPictureWithTheNoiseRemoved) {
  const auto [status, output] = run("my video!.avi");
  ASSERT_EQ(status, 0) << output;

  cv::VideoCapture video(folder_ / "out/demo.webm");
  int frames = 0;
  while (video.grab()) ++frames;
  EXPECT_EQ(frames, 4);

  // The video is enlarged four times, and starts 48 rows down each panel.
  const cv::Mat picture = cv::imread(folder_ / "out/demo.png");
  ASSERT_EQ(picture.size(), cv::Size(1920, 960));
  const auto psnr_of_panel = [&](int column) {
    cv::Mat panel;
    cv::resize(picture({640 * column, 48, 640, 384}), panel, scene_.second.size(), 0, 0,
               cv::INTER_AREA);
    return cv::PSNR(panel, scene_.second);
  };
  EXPECT_GT(psnr_of_panel(1), psnr_of_panel(0) + 3);
  EXPECT_GT(psnr_of_panel(2), psnr_of_panel(0));
}

TEST_F(Demo, NamesAFileThatIsNotAVideoAndLeavesNothingBehind) {
  std::ofstream(folder_ / "notes.avi") << "not a video";
  for (const std::string file : {"notes.avi", "absent.avi"}) {
    const auto [status, output] = run(file);
    EXPECT_EQ(status, 1);
    EXPECT_THAT(output.substr(output.find("demo.sh: ")), HasSubstr(file));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "out"));
}

}  // namespace
