#include "flow_scenes.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "views.hpp"

namespace benchmark {

using cv::cellmat::imageOf;
using cv::cellmat::viewOf;

FlowScene::FlowScene(const Frames& frames, cv::Mat2f true_flow)
    : color(frames), truth(std::move(true_flow)) {
  for (const int i : {0, 1}) cv::cvtColor(color[i], gray[i], cv::COLOR_BGR2GRAY);
}

FlowScene FlowScene::read(const Path& folder) {
  FlowScene scene({read_image(folder / "frame0.png", cv::IMREAD_COLOR),
                   read_image(folder / "frame1.png", cv::IMREAD_COLOR)},
                  cv::readOpticalFlow(folder / "flow.flo"));
  if (scene.truth.empty())
    throw std::runtime_error("cannot read " + (folder / "flow.flo").string());
  require_one_size(folder, {scene.color[0], scene.color[1], scene.truth});
  return scene;
}

bool has_large_motion(const Path& folder) {
  const std::string name = folder.filename();
  return name.starts_with("sintel") || name.starts_with("kitti");
}

Method dis(const FlowScene& scene, cellular::Preset preset) {
  using Dis = cv::DISOpticalFlow;
  const bool fast = preset == cellular::Preset::fast;
  return {fast ? "DIS fast" : "DIS medium",
          [&scene, estimator = Dis::create(fast ? Dis::PRESET_FAST : Dis::PRESET_MEDIUM)] {
            cv::Mat flow;  // DIS would take a reused buffer as its initial flow.
            estimator->calc(scene.gray[0], scene.gray[1], flow);
            return flow;
          }};
}

Method dls(const std::string& name, const FlowScene& scene, const cellular::FlowEffort& effort,
           const cellular::Execution& execution) {
  const auto estimator =
      std::make_shared<cellular::FlowEstimator>(cellular::FlowOptions{.effort = effort}, execution);
  const bool uses_color = effort.color || effort.model == cellular::FlowModel::published;
  const FlowScene::Frames& frames = uses_color ? scene.color : scene.gray;
  return {name, [&frames, estimator, flow = cv::Mat2f(frames[0].size())] {
            estimator->compute(imageOf("frame0", frames[0]), imageOf("frame1", frames[1]),
                               {.flow = viewOf<cellular::FlowVector>(flow)});
            return flow;
          }};
}

Method dls(const FlowScene& scene, cellular::Preset preset, const Settings& settings) {
  return dls(method_name(preset), scene, cellular::FlowEffort::of(preset), settings.execution());
}

}  // namespace benchmark
