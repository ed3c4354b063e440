// The sample programs, run as a user would run them.
#include <opencv2/imgcodecs.hpp>

#include "fixtures.h"
#include "support/folders.h"

namespace {

using fixtures::share;

class Samples : public testing::Test {
 protected:
  Samples() {
    cv::imwrite(folder_ / "first.png", scene_.first);
    cv::imwrite(folder_ / "second.png", scene_.second);
    cv::imwrite(folder_ / "noisy.png", noisy_);
  }

  fixtures::Folder::Outcome run(const std::string& command) const {
    return folder_.run(std::string("'") + cellular::testing::in_build("samples") + "'/" + command);
  }

  // Runs a command that writes out.png.
  cv::Mat3b picture_from(const std::string& command) const {
    const auto [status, output] = run(command);
    EXPECT_EQ(status, 0) << output;
    return cv::imread(folder_ / "out.png");
  }

  // Whether the box is one colour and the background another.
  bool shows_the_box(const cv::Mat3b& picture) const {
    const auto color_at = [&](int x, int y) { return cv::Vec3d(picture(y, x)); };
    return picture.size() == scene_.first.size() &&
           cv::norm(color_at(75, 40) - color_at(95, 55)) < 30 &&
           cv::norm(color_at(30, 15) - color_at(140, 80)) < 30 &&
           cv::norm(color_at(75, 40) - color_at(30, 15)) > 60;
  }

  double gain_in_decibels(const cv::Mat& denoised) const {
    return cv::PSNR(denoised, scene_.first) - cv::PSNR(noisy_, scene_.first);
  }

  const fixtures::Folder folder_;
  const fixtures::Scene scene_{{-3, 0}, {-11, 0}};
  const cv::Mat noisy_ = fixtures::with_impulses(scene_.first);
};

TEST_F(Samples, StereoDrawsTheDisparity) {
  EXPECT_TRUE(shows_the_box(picture_from("stereo first.png second.png out.png 16")));
}

TEST_F(Samples, FlowDrawsTheMotion) {
  EXPECT_TRUE(shows_the_box(picture_from("flow first.png second.png out.png")));
}

TEST_F(Samples, SuperpixelsDrawsContoursOverTheImage) {
  cv::Mat unchanged;
  cv::inRange(picture_from("superpixels first.png out.png 30"), scene_.first, scene_.first,
              unchanged);
  EXPECT_THAT(share(unchanged), testing::AllOf(testing::Gt(0.7), testing::Lt(0.95)));
}

TEST_F(Samples, DenoiseUsesTheBuiltInFilterOrTheOneThatTrainWrote) {
  EXPECT_GT(gain_in_decibels(picture_from("denoise noisy.png out.png")), 8);
  const cv::Mat trained = picture_from("train first.png noisy.png my.stackfilter out.png");
  EXPECT_GT(gain_in_decibels(trained), 8);
  EXPECT_TRUE(fixtures::same(picture_from("denoise noisy.png out.png my.stackfilter"), trained));
}

TEST_F(Samples, AddNoiseSpoilsThatShareOfAStream) {
  std::ofstream(folder_ / "clean.raw") << std::string(200'001, 'a');
  ASSERT_EQ(run("add_noise salt-pepper:0.25 < clean.raw > noisy.raw").status, 0);
  EXPECT_EQ(std::filesystem::file_size(folder_ / "noisy.raw"), 200'001);
  std::ifstream noisy(folder_ / "noisy.raw");
  EXPECT_NEAR(std::count(std::istreambuf_iterator<char>(noisy), {}, 'a'), 150'000, 1000);
}

TEST_F(Samples, FailWithAMessage) {
  for (const std::string name :
       {"stereo", "flow", "superpixels", "denoise", "train", "add_noise"}) {
    EXPECT_THAT(run(name).output, testing::StartsWith("usage: "));
  }
  for (const std::string command :
       {"stereo first.png absent.png out.png", "flow absent.png second.png out.png",
        "superpixels absent.png out.png", "denoise noisy.png out.png absent.stackfilter",
        "denoise noisy.png absent/out.png", "train first.png absent.png my.stackfilter out.png",
        "add_noise absent:1"}) {
    const auto [status, output] = run(command);
    EXPECT_EQ(status, 1) << command;
    EXPECT_THAT(output, testing::HasSubstr("absent")) << command;
  }
}

}  // namespace
