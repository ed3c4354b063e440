#include "stereo_scenes.h"

#include <opencv2/imgcodecs.hpp>

#include "views.hpp"

namespace benchmark {
namespace {

constexpr double kTruthScale = 256;
constexpr int kRangeStep = 16;  // SGBM takes only multiples of this.

}  // namespace

StereoScene StereoScene::read(const Path& folder) {
  StereoScene scene;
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

cellular::StereoOptions options_for(const StereoScene& scene, cellular::Preset preset) {
  return {.num_disparities = scene.range, .effort = cellular::StereoEffort::of(preset)};
}

void compute(cellular::StereoMatcher& matcher, const StereoScene& scene,
             const cv::Mat1s& sixteenths) {
  matcher.compute(cv::cellmat::imageOf("left", scene.left),
                  cv::cellmat::imageOf("right", scene.right),
                  {.sixteenths = cv::cellmat::viewOf<int16_t>(sixteenths)});
}

Method matching(const std::string& name, const StereoScene& scene,
                const cellular::StereoOptions& options, const cellular::Execution& execution) {
  const auto matcher = std::make_shared<cellular::StereoMatcher>(options, execution);
  return {name, [&scene, matcher, sixteenths = cv::Mat1s(scene.left.size())] {
            compute(*matcher, scene, sixteenths);
            return sixteenths;
          }};
}

cv::Mat1f in_pixels(const cv::Mat& sixteenths) {
  cv::Mat1f disparity;
  sixteenths.convertTo(disparity, CV_32F, 1.0 / 16);
  return disparity;
}

}  // namespace benchmark
