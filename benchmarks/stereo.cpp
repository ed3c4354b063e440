// Stereo against StereoSGBM. Only the peer is told the range.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

// SGBM gives nothing for the first `range` columns, so its views are padded by that much.
Method sgbm(const StereoScene& scene) {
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

Table::Row cells(const Tally& own, const std::vector<Tally>& all) {
  const Tally& peer = all.front();
  return {fixed(own.mean("bad-1")), fixed(own.mean("bad-2")),
          fixed(own.mean("bad-2") / peer.mean("bad-2")), fixed(own.milliseconds, 1),
          fixed(own.milliseconds / peer.milliseconds)};
}

}  // namespace

void run_stereo(const Settings& settings) {
  Standings standings(settings);
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    const auto scene = StereoScene::read(folder);
    std::vector<Method> methods{sgbm(scene)};
    for (const auto preset : settings.presets) {
      methods.push_back(matching(method_name(preset), scene,
                                 {.effort = cellular::StereoEffort::of(preset)},
                                 settings.execution()));
    }
    standings.run(methods, folder.filename(), scene.kitti ? "KITTI" : "Middlebury",
                  [&](const cv::Mat& result) {
                    const cv::Mat1f disparity = in_pixels(result);
                    return Standings::Scores{{"bad-1", bad_pixels(disparity, scene.truth, 1)},
                                             {"bad-2", bad_pixels(disparity, scene.truth, 2)}};
                  });
  }
  standings.print("Stereo", {"bad-1 %", "bad-2 %", "bad-2 / SGBM", "Time, ms", "Time / SGBM"},
                  cells);
}

}  // namespace benchmark
