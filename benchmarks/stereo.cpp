// Stereo against StereoSGBM.
#include "cellular/stereo.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "harness.h"
#include "scores.h"
#include "standings.h"
#include "table.h"
#include "views.hpp"

namespace benchmark {
namespace {

using cv::cellmat::imageOf;
using cv::cellmat::viewOf;

constexpr double kTruthScale = 256;
constexpr int kRangeStep = 16;  // SGBM takes only multiples of this.

struct Scene {
  bool kitti = false;
  cv::Mat left;
  cv::Mat right;
  cv::Mat1f truth;
  int range = 0;
};

Scene read_scene(const Path& folder) {
  Scene scene;
  scene.kitti = folder.filename().string().starts_with("kitti");
  scene.left = read_image(folder / "left.png", cv::IMREAD_COLOR);
  scene.right = read_image(folder / "right.png", cv::IMREAD_COLOR);
  read_image(folder / "disp.png", cv::IMREAD_ANYDEPTH)
      .convertTo(scene.truth, CV_32F, 1 / kTruthScale);
  require_one_size(folder, {scene.left, scene.right, scene.truth});
  const double largest = cv::norm(scene.truth, cv::NORM_INF);
  scene.range = (static_cast<int>(largest) / kRangeStep + 1) * kRangeStep;
  return scene;
}

// SGBM gives nothing for the first `range` columns, so its views are padded by that much.
Method sgbm(const Scene& scene) {
  const int block = scene.kitti ? 5 : 3;
  const auto matcher = cv::StereoSGBM::create(0, scene.range, block);
  matcher->setMode(cv::StereoSGBM::MODE_SGBM_3WAY);
  matcher->setP1(8 * block * block);
  matcher->setP2(32 * block * block);
  matcher->setDisp12MaxDiff(1);
  matcher->setUniquenessRatio(10);
  matcher->setSpeckleWindowSize(100);
  matcher->setSpeckleRange(2);
  return {"SGBM", [&scene, matcher, gray = cv::Mat(), left = cv::Mat(), right = cv::Mat(),
                   disparity = cv::Mat()]() mutable {
            const auto prepare = [&](const cv::Mat& view, cv::Mat& padded) {
              cv::cvtColor(view, gray, cv::COLOR_BGR2GRAY);
              cv::copyMakeBorder(gray, padded, 0, 0, scene.range, 0, cv::BORDER_REPLICATE);
            };
            prepare(scene.left, left);
            prepare(scene.right, right);
            matcher->compute(left, right, disparity);
            return disparity.colRange(scene.range, disparity.cols);
          }};
}

Method dls(const Scene& scene, cellular::Preset preset, const Settings& settings) {
  const auto matcher = std::make_shared<cellular::StereoMatcher>(
      cellular::StereoOptions{.num_disparities = scene.range,
                              .effort = cellular::StereoEffort::of(preset)},
      settings.execution());
  return {method_name(preset), [&scene, matcher, disparity = cv::Mat1s(scene.left.size())] {
            matcher->compute(imageOf("left", scene.left), imageOf("right", scene.right),
                             {.sixteenths = viewOf<int16_t>(disparity)});
            return disparity;
          }};
}

// One method on one scene or on a set of them.
struct Tally {
  std::string method;
  std::vector<double> bad1;
  std::vector<double> bad2;
  double milliseconds = 0;

  void add(const Method& entrant, const Lap& lap, const Scene& scene) {
    cv::Mat1f disparity;
    lap.result.convertTo(disparity, CV_32F, 1.0 / 16);
    method = entrant.name;
    bad1.push_back(bad_pixels(disparity, scene.truth, 1));
    bad2.push_back(bad_pixels(disparity, scene.truth, 2));
    milliseconds += lap.milliseconds;
  }
};

Table tabulate(const std::string& title, const Groups<Tally>& groups) {
  Table table(
      title, {"Scenes", "Method", "bad-1 %", "bad-2 %", "bad-2 / SGBM", "Time, ms", "Time / SGBM"});
  for (const auto& [group, tallies] : groups) {
    const Tally& peer = tallies.front();
    for (const Tally& tally : tallies) {
      table.add({group, tally.method, fixed(mean(tally.bad1)), fixed(mean(tally.bad2)),
                 fixed(mean(tally.bad2) / mean(peer.bad2)), fixed(tally.milliseconds, 1),
                 fixed(tally.milliseconds / peer.milliseconds)});
    }
  }
  return table;
}

}  // namespace

void run_stereo(const Settings& settings) {
  Standings<Tally> standings(settings);
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    const Scene scene = read_scene(folder);
    std::vector<Method> methods{sgbm(scene)};
    for (const auto preset : settings.presets) methods.push_back(dls(scene, preset, settings));
    standings.run(methods, scene, folder, scene.kitti ? "KITTI" : "Middlebury");
  }
  standings.print("Stereo", tabulate);
}

}  // namespace benchmark
