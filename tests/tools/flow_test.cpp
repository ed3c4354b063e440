#include <opencv2/video/tracking.hpp>

#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

// A wall that moves 5 pixels to the left and 2 up.
class FlowCommand : public Command {
 protected:
  FlowCommand() {
    cv::merge(std::vector{scene(1), scene(2), scene(3)}, wall_);
    put_pair(wall_);
    put_flow("truth.flo", cv::Mat2f(kSize, cv::Vec2f(-5, -2)));
  }

  void put_pair(const cv::Mat& wall) {
    put("a.png", wall({{0, 0}, kSize}));
    put("b.png", wall({{5, 2}, kSize}));
  }
  void put_flow(const std::string& name, const cv::Mat2f& flow) {
    cv::writeOpticalFlow(folder_ / name, flow);
  }
  cv::Mat2f flow(const std::string& name) { return cv::readOpticalFlow(folder_ / name); }
  std::string result(const std::string& arguments) {
    succeed("flow " + arguments + " -o result.flo");
    return text("result.flo");
  }

  inline static const cv::Size kSize{100, 80};
  cv::Mat wall_;
};

TEST_F(FlowCommand, WritesOneResultAsFloAndPngWithAPictureAndAMask) {
  EXPECT_EQ(succeed("flow a.png b.png -o f.FLO --picture p.png --mask m.png"), "");
  succeed("flow a.png b.png -o f.png --picture arrows.png --style arrows");
  const cv::Mat2f found = flow("f.FLO");
  ASSERT_EQ(found.size(), kSize);
  EXPECT_LT(cv::norm(cv::mean(found) - cv::Scalar(-5, -2)), 0.2);

  const cv::Mat3w kitti = image("f.png");
  for (auto each = found.begin(); each != found.end(); ++each) {
    const cv::Vec3w& bgr = kitti(each.pos());
    ASSERT_EQ(bgr[0], 1);
    ASSERT_NEAR((bgr[2] - 32768) / 64., (*each)[0], 0.008);
    ASSERT_NEAR((bgr[1] - 32768) / 64., (*each)[1], 0.008);
  }
  // Leftwards and a little up is between cyan and blue.
  const cv::Scalar colour = cv::mean(image("p.png"));
  EXPECT_TRUE(colour[0] > 250 && colour[1] > colour[2] && colour[1] < 220) << colour;
  EXPECT_LT(cv::mean(image("arrows.png"))[0], 128);
  EXPECT_LT(cv::mean(image("m.png").colRange(0, 3))[0], 30);
  EXPECT_GT(cv::mean(image("m.png")({10, 10, 80, 60}))[0], 240);
}

TEST_F(FlowCommand, ScoresAgainstEitherKindOfTruth) {
  // The result is zero. A quarter of the truth is unknown, and the rest 0, 2 and 5 pixels long.
  cv::Mat2f truth(kSize, cv::Vec2f(1e10, 1e10));
  cv::Mat3w kitti(kSize, cv::Vec3w(0, 9, 9));
  int top = 0;
  for (const cv::Vec2f& motion : {cv::Vec2f(0, 0), cv::Vec2f(0, -2), cv::Vec2f(3, 4)}) {
    truth.rowRange(top, top + 20) = motion;
    kitti.rowRange(top, top + 20) =
        cv::Vec3w(1, cvRound(32768 + 64 * motion[1]), cvRound(32768 + 64 * motion[0]));
    top += 20;
  }
  put_flow("t.flo", truth);
  put("t.png", kitti);
  for (const std::string file : {"t.flo", "t.png"}) {
    const Json scores = Json::parse(succeed("flow a.png a.png -o f.flo --json --truth " + file));
    EXPECT_EQ(scores["known_pixels"], 6000);
    EXPECT_NEAR(scores["endpoint_error"], 7 / 3., 1e-6);
    EXPECT_NEAR(scores["angular_error"], (std::atan(2) + std::atan(5)) * 60 / CV_PI, 1e-6);
    EXPECT_NEAR(scores["bad_1"], 200 / 3., 1e-6);
    EXPECT_NEAR(scores["bad_3"], 100 / 3., 1e-6);
    EXPECT_NEAR(scores["outliers"], 100 / 3., 1e-6);
  }
  EXPECT_THAT(succeed("flow a.png a.png -o f.flo --truth t.flo"),
              HasSubstr("endpoint error    2.333 px"));
}

TEST_F(FlowCommand, BackwardSwapsTheFrames) {
  EXPECT_EQ(result("a.png b.png --direction backward"), result("b.png a.png"));
}

TEST_F(FlowCommand, AlphaAndDepthDoNotChangeTheResult) {
  const std::string plain = result("a.png b.png --preset quality");
  cv::Mat changed;
  cv::cvtColor(image("b.png"), changed, cv::COLOR_BGR2BGRA);
  put("alpha.png", changed);
  EXPECT_EQ(result("a.png alpha.png --preset quality"), plain);
  wall_.convertTo(changed, CV_16U, 257);
  put_pair(changed);
  EXPECT_EQ(result("a.png b.png --preset quality"), plain);

  put_pair(scene(1));
  cv::cvtColor(image("b.png"), changed, cv::COLOR_GRAY2BGRA);
  put("alpha.png", changed);
  EXPECT_EQ(result("a.png alpha.png"), result("a.png b.png"));
}

TEST_F(FlowCommand, TheReferenceTakesASearchAndAnInitialFlow) {
  const std::string reference = "flow a.png b.png -o f.flo --preset reference --window 3 ";
  const Json report =
      Json::parse(succeed(reference + "--json --energies --max-motion 6 --rounds 3 --frontiers "
                                      "shifting --operators propagation,line"));
  ASSERT_EQ(report["energies"].size(), 4);
  EXPECT_LT(report["energies"][3]["energy"], report["energies"][0]["energy"]);
  succeed(reference + "--rounds 0 --initial truth.flo");
  EXPECT_EQ(cv::norm(flow("f.flo"), flow("truth.flo")), 0);
}

TEST_F(FlowCommand, BadInputIsNamedAndChangesNoFile) {
  put("grey.png", scene(1)({{0, 0}, kSize}));
  put("small.png", wall_({0, 0, 9, 7}));
  put_flow("small.flo", cv::Mat2f::zeros(7, 9));
  put_flow("unknown.flo", cv::Mat2f(kSize, cv::Vec2f(NAN, 0)));
  put_flow("far.flo", cv::Mat2f(2, 700, cv::Vec2f(600, 0)));
  cv::Mat1b strip(2, 1300);
  cv::randu(strip, 0, 256);
  put("wide.png", strip.colRange(600, 1300));
  put("wider.png", strip.colRange(0, 700));
  put("start.png", cv::Mat3w(kSize, cv::Vec3w::all(32768)));
  std::filesystem::create_symlink("f.flo", folder_ / "link.png");
  put_text("short.flo", text("truth.flo").substr(0, 100));
  put_text("words.flo", "These are not vectors.");
  put_text("f.flo", "precious");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"small.png", "'a.png' is 100x80 but 'small.png' is 9x7"},
           {"grey.png", "'a.png' is 8-bit colour but 'grey.png' is 8-bit grey"},
           {"b.png --truth small.flo", "'small.flo' is 9x7"},
           {"b.png --truth unknown.flo", "no known flow"},
           {"b.png --truth short.flo", "claims 100x80 pixels but has 88 bytes"},
           {"b.png --initial words.flo", "not a .flo"},
           {"b.png --truth grey.png", "three channels of 16 bits"},
           {"b.png --picture link.png", "named for two outputs"},
           {"b.png --style arrows", "--picture"},
           {"b.png --operators line",
            "--operators has no effect; it applies only if the model is published"},
           {"b.png --preset reference --window 4", "must be odd"}}) {
    expect_failure("flow a.png " + arguments + " -o f.flo", cause);
  }
  expect_failure("flow a.png b.png -o f.jpg", "must end in .flo or .png");
  expect_failure(
      "flow wide.png wider.png -o f.png --preset reference --rounds 0 --window 1 --max-motion 700 "
      "--initial far.flo",
      "write a .flo");
  EXPECT_EQ(text("f.flo"), "precious");
}

}  // namespace
}  // namespace cellular::testing
