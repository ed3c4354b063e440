// Stereo against StereoSGBM. Only the peer is told the range.
#include "cellular/stereo.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "scores.h"
#include "standings.h"
#include "stereo_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

using Scene = StereoScene;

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

// One method on one scene or on a set of them.
struct Tally {
  std::string method;
  std::vector<double> bad1;
  std::vector<double> bad2;
  double milliseconds = 0;

  void add(const Method& entrant, const Lap& lap, const Scene& scene) {
    const cv::Mat1f disparity = in_pixels(lap.result);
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
    const Scene scene = StereoScene::read(folder);
    std::vector<Method> methods{sgbm(scene)};
    for (const auto preset : settings.presets) {
      methods.push_back(matching(method_name(preset), scene,
                                 {.effort = cellular::StereoEffort::of(preset)},
                                 settings.execution()));
    }
    standings.run(methods, scene, folder, scene.kitti ? "KITTI" : "Middlebury");
  }
  standings.print("Stereo", tabulate);
  standings.draw("Stereo", "bad-2, % (less is better)",
                 [](const Tally& tally) { return mean(tally.bad2); });
}

}  // namespace benchmark
