// Optical flow against DIS.
#include "cellular/flow.h"

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "harness.h"
#include "scores.h"
#include "standings.h"
#include "table.h"
#include "views.hpp"

namespace benchmark {
namespace {

using cv::cellmat::imageOf;
using cv::cellmat::viewOf;

using Frames = std::array<cv::Mat, 2>;

struct Scene {
  Frames color;
  Frames gray;
  cv::Mat2f truth;
};

Scene read_scene(const Path& folder) {
  Scene scene;
  for (const int i : {0, 1}) {
    scene.color[i] = read_image(folder / cv::format("frame%d.png", i), cv::IMREAD_COLOR);
    cv::cvtColor(scene.color[i], scene.gray[i], cv::COLOR_BGR2GRAY);
  }
  scene.truth = cv::readOpticalFlow(folder / "flow.flo");
  if (scene.truth.empty())
    throw std::runtime_error("cannot read " + (folder / "flow.flo").string());
  require_one_size(folder, {scene.color[0], scene.color[1], scene.truth});
  return scene;
}

std::string set_of(const std::string& scene) {
  const bool large_motion = scene.starts_with("sintel") || scene.starts_with("kitti");
  return large_motion ? "Sintel, KITTI" : "Middlebury";
}

Method dis(const Scene& scene, const std::string& name, int preset) {
  return {name, [&scene, estimator = cv::DISOpticalFlow::create(preset)] {
            cv::Mat flow;  // DIS would take a reused buffer as its initial flow.
            estimator->calc(scene.gray[0], scene.gray[1], flow);
            return flow;
          }};
}

Method dls(const Scene& scene, cellular::Preset preset, const Settings& settings) {
  const auto estimator = std::make_shared<cellular::FlowEstimator>(
      cellular::FlowOptions{.effort = cellular::FlowEffort::of(preset)}, settings.execution());
  const Frames& frames = preset == cellular::Preset::quality ? scene.color : scene.gray;
  return {method_name(preset), [&frames, estimator, flow = cv::Mat2f(scene.truth.size())] {
            estimator->compute(imageOf("frame0", frames[0]), imageOf("frame1", frames[1]),
                               {.flow = viewOf<cellular::FlowVector>(flow)});
            return flow;
          }};
}

// One method on one scene or on a set of them.
struct Tally {
  std::string method;
  std::vector<double> errors;
  double milliseconds = 0;

  void add(const Method& entrant, const Lap& lap, const Scene& scene) {
    method = entrant.name;
    errors.push_back(endpoint_error(lap.result, scene.truth));
    milliseconds += lap.milliseconds;
  }
};

Table tabulate(const std::string& title, const Groups<Tally>& groups) {
  Table table(title, {"Scenes", "Method", "Peer", "Error, px", "Error / peer", "Worst / peer",
                      "Time, ms", "Time / peer"});
  for (const auto& [group, tallies] : groups) {
    for (const Tally& tally : tallies) {
      // The first two are DIS fast and DIS medium.
      const bool fast =
          &tally == &tallies[0] || tally.method == method_name(cellular::Preset::fast);
      const Tally& peer = tallies[fast ? 0 : 1];
      std::vector<double> ratios(tally.errors.size());
      std::transform(tally.errors.begin(), tally.errors.end(), peer.errors.begin(), ratios.begin(),
                     std::divides<>());
      table.add({group, tally.method, peer.method, fixed(mean(tally.errors), 3),
                 fixed(geometric_mean(ratios)),
                 fixed(*std::max_element(ratios.begin(), ratios.end())),
                 fixed(tally.milliseconds, 1), fixed(tally.milliseconds / peer.milliseconds)});
    }
  }
  return table;
}

}  // namespace

void run_flow(const Settings& settings) {
  Standings<Tally> standings(settings);
  for (const Path& folder : entries_of(settings.data / "flow")) {
    const Scene scene = read_scene(folder);
    std::vector<Method> methods{dis(scene, "DIS fast", cv::DISOpticalFlow::PRESET_FAST),
                                dis(scene, "DIS medium", cv::DISOpticalFlow::PRESET_MEDIUM)};
    for (const auto preset : settings.presets) methods.push_back(dls(scene, preset, settings));
    standings.run(methods, scene, folder, set_of(folder.filename()));
  }
  standings.print("Optical flow", tabulate);
}

}  // namespace benchmark
