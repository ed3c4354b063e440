#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::ContainsRegex;

class MeshCommand : public Command {
 protected:
  MeshCommand() {
    map_(cv::Rect(30, 24, 48, 36)) = 32;
    put("d.png", cv::Mat1w(map_ * 256));
  }

  /// What an independent reader, Assimp, finds in the file.
  std::string info(const std::string& file) { return shell("assimp info " + file).out; }

  cv::Mat1f map_ = cv::Mat1f(96, 120, 8.F);
};

TEST_F(MeshCommand, WritesPlyAndObjThatAnotherReaderOpens) {
  for (const std::string file : {"m.ply", "m.obj"}) {
    const Json results = Json::parse(succeed("mesh d.png --picture p.png --json -o " + file));
    EXPECT_EQ(results["vertices"], 20 * 16);
    EXPECT_LT(results["cost"], 15);
    const std::string found = info(file);
    EXPECT_THAT(found, ContainsRegex("Faces: +570\n"));
    EXPECT_THAT(found, ContainsRegex(R"(Minimum point +\(0.0+ 0.0+ 8.0+\))"));
    EXPECT_THAT(found, ContainsRegex(R"(Maximum point +\(119.0+ 95.0+ 32.0+\))"));
  }
  // The dark edges cover more of the near square than of the rest.
  cv::Mat1b brightest;
  cv::reduce(image("p.png").reshape(1, 192 * 240), brightest, 1, cv::REDUCE_MAX);
  const cv::Mat dark = brightest.reshape(1, 192) < 60;
  EXPECT_GT(cv::mean(dark(cv::Rect(60, 48, 96, 72)))[0],
            1.2 * cv::mean(dark.rowRange(130, 192))[0]);
}

TEST_F(MeshCommand, ACalibrationGivesPointsInSpace) {
  succeed("mesh d.png -o m.ply --focal 80 --baseline 2 --cx 0 --cy 95");
  EXPECT_THAT(info("m.ply"), ContainsRegex(R"(Minimum point +\(0.0+ -23.750+ 5.0+\))"));
  EXPECT_THAT(info("m.ply"), ContainsRegex(R"(Maximum point +\(29.750+ 0.0+ 20.0+\))"));
}

TEST_F(MeshCommand, EachWayToSaveAMapGivesOneMesh) {
  const std::string report = succeed("mesh d.png -o m.obj");
  EXPECT_THAT(report, ContainsRegex("cost +[0-9.]+ %"));
  const std::string expected = text("m.obj");
  cv::Mat coloured;
  cv::cvtColor(cv::Mat1b(map_ * 4), coloured, cv::COLOR_GRAY2BGR);
  put("d.pfm", map_);
  put("eight.png", cv::Mat1b(map_));
  put("coloured.png", coloured);
  for (const std::string map : {"d.pfm", "eight.png", "coloured.png --disparity-scale 4"}) {
    EXPECT_EQ(succeed("mesh -o m.obj " + map), report);
    EXPECT_EQ(text("m.obj"), expected) << map;
  }
  for (const std::string option :
       {"--topology quad", "--spacing 9", "--online 1,1,2,2,3", "--batch 1,1,1,1,2", "--sweeps 0",
        "--seed 1", "--preset fast"}) {
    EXPECT_NE(succeed("mesh d.png -o m.obj " + option), report) << option;
  }
}

TEST_F(MeshCommand, BadInputIsNamedAndChangesNoFile) {
  put("colour.png", random_image(CV_8UC3, 1));
  put("zero.png", cv::Mat1w::zeros(9, 9));
  map_(3, 7) = -2;
  put("negative.pfm", map_);
  put_text("m.ply", "kept");
  const std::pair<const char*, const char*> cases[] = {
      {"negative.pfm", "'negative.pfm': the disparity map is negative (-2) at x = 7, y = 3"},
      {"colour.png", "has colour"},
      {"d.png --focal 3", "needs --focal and --baseline"},
      {"clean/1.png --focal 3 --baseline 1", "say with --disparity-scale"},
      {"zero.png --focal 3 --baseline 1", "infinity"},
      {"d.png --spacing 0", "spacing is 0"}};
  for (const auto& [arguments, cause] : cases)
    expect_failure("mesh -o m.ply " + std::string(arguments), cause);
  EXPECT_EQ(text("m.ply"), "kept");
  expect_failure("mesh d.png -o m.stl", "must end in .ply or .obj");
}

}  // namespace
}  // namespace cellular::testing
