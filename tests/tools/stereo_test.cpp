#include <cstring>

#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

constexpr int kShift = 7;

// A wall at a disparity of kShift.
class StereoCommand : public Command {
 protected:
  StereoCommand() {
    cv::merge(std::vector{scene(1), scene(2), scene(3)}, wall_);
    put_pair(wall_);
    put("truth.png", cv::Mat1w(96, 100, 256 * kShift));
  }

  void put_pair(const cv::Mat& wall) {
    put("l.png", wall.colRange(0, 100));
    put("r.png", wall.colRange(kShift, 100 + kShift));
  }

  cv::Mat wall_;
  const std::string match_ = "stereo l.png r.png --num-disparities 16 ";
};

TEST_F(StereoCommand, WritesOneResultAsPngAndPfmWithAPictureAndAMask) {
  EXPECT_EQ(succeed(match_ + "-o d.png --picture p.png --mask m.png"), "");
  succeed(match_ + "-o d.pfm");
  const cv::Mat pfm = image("d.pfm");
  ASSERT_EQ(pfm.type(), CV_32FC1);
  EXPECT_LT(cv::norm(pfm - kShift, cv::NORM_INF), 0.5);
  EXPECT_EQ(cv::norm(cv::Mat1w(cv::Mat(pfm * 256)), image("d.png")), 0);
  EXPECT_EQ(image("p.png").type(), CV_8UC3);
  EXPECT_EQ(cv::countNonZero(image("m.png").colRange(0, kShift - 1)), 0);
  EXPECT_GT(cv::mean(image("m.png").colRange(kShift, 100))[0], 250);
}

TEST_F(StereoCommand, MarksInvalidPixelsAsEachFormatDoes) {
  succeed(match_ + "--no-fill-occlusions -o d.png");
  succeed(match_ + "--no-fill-occlusions -o d.pfm");
  EXPECT_EQ(image("d.png").at<uint16_t>(40, 2), 0);
  EXPECT_EQ(image("d.pfm").at<float>(40, 2), INFINITY);
}

TEST_F(StereoCommand, FindsTheRangeAndWarnsOfSwappedViews) {
  const Outcome proper = run("stereo l.png r.png -o d.png --mask m.png --json");
  const Json found = Json::parse(proper.out);
  EXPECT_EQ(proper.err, "");
  EXPECT_EQ(found["num_disparities"], 16);
  EXPECT_NEAR(found["consistent_share"], cv::mean(image("m.png"))[0] / 255, 1e-9);

  const Outcome swapped = run("stereo r.png l.png -o d.png --json");
  EXPECT_THAT(swapped.err, ::testing::HasSubstr("warning: the views seem to be swapped"));
  EXPECT_EQ(Json::parse(swapped.out)["fault"], "swapped");
}

TEST_F(StereoCommand, TakesDeepColourOnAnOffsetAndFloats) {
  for (const auto& [type, suffix] :
       {std::pair<int, std::string>{CV_16U, ".png"}, {CV_32F, ".pfm"}}) {
    cv::Mat wall;
    wall_.convertTo(wall, type, 1, 29300);
    put("l" + suffix, wall.colRange(0, 100));
    put("r" + suffix, wall.colRange(kShift, 100 + kShift));
    const Json found = Json::parse(succeed(cv::format(
        "stereo l%s r%s -o d.png --truth truth.png --json", suffix.c_str(), suffix.c_str())));
    EXPECT_EQ(found["bad_0.5"], 0) << suffix;
    EXPECT_NEAR(found["levels"][0], 29300, 130) << suffix;
  }
}

TEST_F(StereoCommand, TakesANegativeRange) {
  const std::string swapped = "stereo r.png l.png --min-disparity -12 --num-disparities 10 ";
  succeed(swapped + "-o d.pfm");
  EXPECT_NEAR(image("d.pfm").at<float>(40, 50), -kShift, 0.2);
  succeed(swapped + "-o d.png --disparity-offset -12");
  EXPECT_NEAR(image("d.png").at<uint16_t>(40, 50), (12 - kShift) * 256, 50);
}

TEST_F(StereoCommand, TakesGreyAlphaAndSixteenBits) {
  for (const int code : {cv::COLOR_BGR2GRAY, cv::COLOR_BGR2BGRA, cv::COLOR_BGR2RGB}) {
    for (const int factor : {16, 257}) {
      cv::Mat wall;
      wall_.convertTo(wall, CV_16U, factor);
      cv::cvtColor(wall, wall, code);
      put_pair(wall);
      EXPECT_EQ(Json::parse(succeed(match_ + "-o d.png --truth truth.png --json"))["bad_0.5"], 0)
          << code << ", " << factor;
    }
  }
}

TEST_F(StereoCommand, ScoresAgainstTheKnownPartOfATruth) {
  cv::Mat1f truth(96, 100, kShift);
  truth.rowRange(0, 16) = INFINITY;
  truth.rowRange(16, 36) = kShift + 3;
  put("truth.pfm", truth);
  const Json scores = Json::parse(succeed(match_ + "-o d.png --truth truth.pfm --json"));
  EXPECT_EQ(scores["known_pixels"], 8000);
  EXPECT_EQ(scores["bad_2"], 25);
  EXPECT_EQ(scores["bad_4"], 0);
  EXPECT_NEAR(scores["mean_error"], 0.75, 0.05);
  put("eighths.png", cv::Mat1b(96, 100, 8 * kShift));
  EXPECT_THAT(succeed(match_ + "-o d.png --truth eighths.png --truth-scale 8"),
              HasSubstr("bad-1          0.00 %"));
}

TEST_F(StereoCommand, WritesAPointCloud) {
  succeed(match_ +
          "-o c.ply --focal 500 --baseline 0.2 --doffs 3 --cx 40 --model published "
          "--no-fill-occlusions --mask m.png");
  const std::string ply = text("c.ply");
  const int points = cv::countNonZero(image("m.png"));
  EXPECT_THAT(ply, HasSubstr(cv::format("element vertex %d\n", points)));
  ASSERT_EQ(ply.size(), ply.find("end_header\n") + 11 + 15 * points);
  // The last is the bottom right pixel.
  cv::Vec3f point;
  std::memcpy(point.val, &ply[ply.size() - 15], sizeof point.val);
  EXPECT_LT(cv::norm(point - cv::Vec3f(59, 47.5, 500) * 0.02), 1e-5);
  EXPECT_EQ(static_cast<uint8_t>(ply[ply.size() - 3]), wall_.at<cv::Vec3b>(95, 99)[2]);
}

TEST_F(StereoCommand, ChoosesTheSearchAndPrintsItsEnergies) {
  const auto energies = [&](const std::string& options) {
    return Json::parse(
        succeed(match_ + "-o d.png --model published --energies --json " + options))["energies"];
  };
  const std::string search =
      "--operators propagation,local-move:radius=2 --start random --rounds 3 ";
  const Json plain = energies(search);
  ASSERT_EQ(plain.size(), 4);
  EXPECT_LT(plain[3]["energy"], plain[0]["energy"]);
  for (const char* option :
       {"--frontiers synchronized", "--cell-side 5", "--seed 1", "--data-cost squared",
        "--prior linear", "--prior-weight 5", "--prior-cap 5"}) {
    EXPECT_NE(energies(search + option), plain) << option;
  }
  EXPECT_THAT(succeed(match_ + "-o d.png --energies"), HasSubstr("level 0, round 1: energy "));
}

TEST_F(StereoCommand, FailsInOneLineAndLeavesTheOutputAsItWas) {
  put("blank.png", cv::Mat1w(96, 100, uint16_t{0}));
  put_text("old.png", "old");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"l.png clean/1.png", "'l.png' is 100x96 but 'clean/1.png' is 120x96"},
           {"l.png absent.png", "'absent.png': No such file"},
           {"l.png r.png --num-disparities -1", "disparities is -1"},
           {"l.png r.png --num-disparities 300", "set the scale to 219 or less"},
           {"l.png r.png --min-disparity -1", "--disparity-offset"},
           {"l.png r.png --picture p.xyz", "'p.xyz'"},
           {"l.png r.png --mask absent/m.png", "'absent/m.png'"},
           {"l.png r.png --mask ./old.png", "two outputs"},
           {"l.png r.png --cloud c.ply --focal nan --baseline 1", "'nan' is not a positive number"},
           {"l.png r.png --cloud c.ply --focal 5", "--baseline"},
           {"l.png r.png --focal 5 --baseline 1", "--cloud"},
           {"l.png r.png --truth clean/1.png", "--truth-scale"},
           {"l.png r.png --truth l.png", "has colour"},
           {"l.png r.png --truth blank.png", "no known disparity"},
           {"l.png r.png --prior linear", "--prior has no effect"},
           {"l.png r.png --operators jump", "the operator is 'jump'"},
           {"l.png r.png --frontiers synchronized", "needs shifting frontiers"},
       }) {
    expect_failure("stereo -o old.png " + arguments, cause);
  }
  expect_failure(match_ + "-o d.jpg", ".png, .pfm or .ply");
  EXPECT_EQ(text("old.png"), "old");
}

}  // namespace
}  // namespace cellular::testing
