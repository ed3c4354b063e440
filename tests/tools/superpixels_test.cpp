#include <opencv2/videoio.hpp>
#include <set>

#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::ContainsRegex;

size_t count_labels(const cv::Mat1w& labels) {
  return std::set(labels.begin(), labels.end()).size();
}

class SuperpixelsCommand : public Command {
 protected:
  SuperpixelsCommand() {
    cv::circle(truth_, {60, 48}, 30, 200, cv::FILLED);
    cv::merge(std::vector<cv::Mat>{truth_ + scene(1) / 8, scene(2) / 8, scene(3) / 8}, image_);
    put("in.png", image_);
    put("truth.png", truth_);
  }

  cv::Mat1b truth_ = cv::Mat1b::zeros(96, 120);
  cv::Mat3b image_;
};

TEST_F(SuperpixelsCommand, WritesLabelsWithTheirMaskPictureAndRegions) {
  EXPECT_EQ(
      succeed("superpixels in.png -o l.png --num-superpixels 40 --mask m.png --regions r.json "
              "--picture p.png --style mean-color"),
      "superpixels      40\n");
  ASSERT_EQ(image("l.png").type(), CV_16UC1);
  const cv::Mat1w labels = image("l.png");
  const cv::Mat3b picture = image("p.png");
  const Json regions = Json::parse(text("r.json"));
  ASSERT_EQ(regions.size(), 40);
  for (const Json& region : regions) {
    const cv::Mat own = labels == region["label"].get<int>();
    std::vector<cv::Point> pixels;
    cv::findNonZero(own, pixels);
    EXPECT_EQ(region["area"], pixels.size());
    EXPECT_NEAR(region["y"], cv::mean(pixels)[1], 0.001);
    EXPECT_NEAR(region["color"][2], cv::mean(image_, own)[0], 0.001);
    EXPECT_NEAR(cv::mean(picture, own)[0], cv::mean(image_, own)[0], 0.501);
    cv::Mat around;
    cv::dilate(own, around, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
    std::vector<int> touching;
    for (int other = 0; other < 40; ++other) {
      if (cv::countNonZero(around & ~own & (labels == other)) > 0) touching.push_back(other);
    }
    EXPECT_EQ(region["neighbours"], Json(touching));
  }
  const cv::Mat across = labels.colRange(0, 119) != labels.colRange(1, 120);
  EXPECT_EQ(cv::countNonZero(across & ~image("m.png").colRange(0, 119)), 0);
}

TEST_F(SuperpixelsCommand, ScoresEveryPresetAgainstGreyOrColouredTruth) {
  cv::Mat coloured;
  cv::merge(std::vector<cv::Mat>{truth_ * 0, truth_ * 0, truth_}, coloured);
  put("red.png", coloured);
  put("stripes.png", cv::repeat(cv::Mat1b({1, 2}, {0, 1}), 96, 60));
  const auto scores = [&](const std::string& arguments) {
    return Json::parse(
        succeed("superpixels in.png -o l.png --num-superpixels 60 --json " + arguments));
  };
  for (const std::string preset : {"fast", "balanced", "quality", "reference"}) {
    const Json found = scores("--truth truth.png --preset " + preset);
    EXPECT_GT(found["accuracy"], 99) << preset;
    EXPECT_GT(found["recall"], 99) << preset;
  }
  EXPECT_EQ(scores("--truth red.png"), scores("--truth truth.png"));
  EXPECT_NEAR(scores("--truth truth.png stripes.png")["accuracy"], 75, 2);
  EXPECT_THAT(succeed("superpixels in.png -o l.png --truth truth.png"),
              ContainsRegex("accuracy +(99|100)\\.[0-9]+ %"));
}

TEST_F(SuperpixelsCommand, ADensityOfAnyTypeGivesOneResult) {
  const cv::Mat1b map({1, 2}, {200, 50});
  cv::Mat coloured;
  cv::cvtColor(map, coloured, cv::COLOR_GRAY2BGRA);
  put("a.png", map);
  put("b.png", cv::Mat1w(map) * 100);
  put("c.png", coloured);
  put("d.pfm", cv::Mat1f(map) / 1000);
  std::set<std::string> results;
  for (const std::string name : {"a.png", "b.png", "c.png", "d.pfm"}) {
    succeed("superpixels clean/1.png -o l.png --num-superpixels 100 --density " + name);
    results.insert(text("l.png"));
  }
  EXPECT_EQ(results.size(), 1);
  const cv::Mat1w labels = image("l.png");
  EXPECT_GT(count_labels(labels.colRange(0, 60)), 2.5 * count_labels(labels.colRange(60, 120)));
}

TEST_F(SuperpixelsCommand, KeepsLabelsThroughAVideo) {
  cv::VideoWriter video(folder_ / "in.avi", cv::CAP_OPENCV_MJPEG,
                        cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10, image_.size());
  for (int frame = 0; frame < 4; ++frame)
    video.write(image_ + random_image(CV_8UC3, frame + 1) / 64);
  video.release();
  const Json results =
      Json::parse(succeed("superpixels in.avi -o %03d.png --num-superpixels 40 --temporal --json"));
  EXPECT_EQ(results["frames"], 4);
  double kept = 0;
  for (int frame = 1; frame < 4; ++frame) {
    kept += cv::mean(image(cv::format("%03d.png", frame)) ==
                     image(cv::format("%03d.png", frame - 1)))[0];
  }
  EXPECT_NEAR(results["labels_kept"], kept / 3 / 2.55, 1e-6);
  EXPECT_GT(results["labels_kept"], 85);
}

TEST_F(SuperpixelsCommand, BadInputIsNamedAndChangesNoFile) {
  put("small.png", cv::Mat1b::zeros(5, 5));
  put_text("l.png", "kept");
  const std::pair<const char*, const char*> cases[] = {
      {"in.png --density clean", "but 'clean' has 2"},
      {"in.png --density small.png --adaptivity 1", "only if there is no density map"},
      {"in.png --preset fast --seed 1", "--seed has no effect"},
      {"in.png --adaptivity 0 --online-rounds 3", "--online-rounds has no effect"},
      {"in.png --truth small.png", "'small.png' is 5x5"},
      {"in.png --num-superpixels 0", "num_superpixels is 0"},
      {"in.png --online 2,1,1,1,1", "online_first_rate is 2"},
      {"in.png --online 1,1", "--online"},
      {"in.png --batch 1,1,2,1,3", "batch_first_radius has no effect"},
      {"in.png --preset reference --sweeps 2", "no effect"},
      {"in.png --style mesh", "--picture"},
      {"in.png --temporal", "needs several frames"},
      {"clean", "put %04d in the name"},
      {"missing.png", "missing.png"}};
  for (const auto& [arguments, cause] : cases)
    expect_failure("superpixels -o l.png " + std::string(arguments), cause);
  EXPECT_EQ(text("l.png"), "kept");
  expect_failure("superpixels in.png -o l.jpg", "cannot hold 16 bits");
}

}  // namespace
}  // namespace cellular::testing
