// Optical flow against DIS: beside OpenCV's other methods, without each of its parts, as published,
// and on changed copies of the scenes.
#include <algorithm>
#include <opencv2/optflow.hpp>
#include <opencv2/video/tracking.hpp>

#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

using cellular::FlowEffort;
using Contenders = std::function<std::vector<Method>(const FlowScene&)>;

constexpr float kUnknown = 1e10;

bool has_large_motion(const Path& folder) {
  const std::string name = folder.filename();
  return name.starts_with("sintel") || name.starts_with("kitti");
}

std::string set_of(const Path& folder) {
  return has_large_motion(folder) ? "Sintel, KITTI" : "Middlebury";
}

Method peer(const std::string& name, const FlowScene::Frames& frames,
            const cv::Ptr<cv::DenseOpticalFlow>& estimator) {
  return {name, [&frames, estimator] {
            cv::Mat flow;  // DIS would take a reused buffer as its initial flow.
            estimator->calc(frames[0], frames[1], flow);
            return flow;
          }};
}

// DIS fast and DIS medium run first, and then the others.
void race_on(Standings& standings, const FlowScene& scene, const std::string& name,
             const std::string& set, const Contenders& others) {
  using Dis = cv::DISOpticalFlow;
  std::vector<Method> methods{peer("DIS fast", scene.gray, Dis::create(Dis::PRESET_FAST)),
                              peer("DIS medium", scene.gray, Dis::create(Dis::PRESET_MEDIUM))};
  for (Method& method : others(scene)) methods.push_back(std::move(method));
  standings.run(methods, name, set, [&](const cv::Mat& flow) {
    return Standings::Scores{{"error", endpoint_error(flow, scene.truth)}};
  });
}

Table::Row cells(const Tally& own, const std::vector<Tally>& all) {
  const bool is_fast = &own == &all[0] || own.method == method_name(Preset::fast);
  const Tally& peer = all[is_fast ? 0 : 1];
  std::vector<double> ratios = own.scores.at("error");
  std::ranges::transform(ratios, peer.scores.at("error"), ratios.begin(), std::divides<>());
  return {peer.method,
          fixed(own.mean("error"), 3),
          fixed(geometric_mean(ratios)),
          fixed(std::ranges::max(ratios)),
          fixed(own.milliseconds, 1),
          fixed(own.milliseconds / peer.milliseconds)};
}

void print(const Standings& standings, const std::string& title) {
  standings.print(title,
                  {"Peer", "Error, px", "Error / peer", "Worst / peer", "Time, ms", "Time / peer"},
                  cells);
}

void race_on_every_scene(const std::string& title, const Settings& settings,
                         const Contenders& others) {
  Standings standings(settings);
  for (const Path& folder : entries_of(settings.data / "flow"))
    race_on(standings, FlowScene::read(folder), folder.filename(), set_of(folder), others);
  print(standings, title);
}

std::vector<Method> presets_on(const FlowScene& scene, const std::vector<Preset>& presets,
                               const Settings& settings) {
  std::vector<Method> methods;
  methods.reserve(presets.size());
  for (const Preset preset : presets) {
    methods.push_back(
        following(method_name(preset), scene, FlowEffort::of(preset), settings.execution()));
  }
  return methods;
}

// `move(from, to)` moves the pixels, and `turn` the vectors.
template <class Move>
FlowScene turned(const FlowScene& scene, const Move& move, const cv::Matx22f& turn) {
  FlowScene::Frames frames;
  cv::Mat truth;
  for (const int i : {0, 1}) move(scene.color[i], frames[i]);
  move(scene.truth, truth);
  cv::transform(truth, truth, turn);
  return {frames, truth};
}

std::array<FlowScene, 3> mirrors_of(const FlowScene& scene) {
  return {
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::flip(from, to, 1); }, {-1, 0, 0, 1}),
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::flip(from, to, 0); }, {1, 0, 0, -1}),
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::transpose(from, to); },
             {0, 1, 1, 0})};
}

// The truth is known only where a visible pixel lands.
FlowScene reversed(const FlowScene& scene, const Path& folder) {
  const Path file = folder / "nonocc.png";
  const cv::Mat1b visible = exists(file) ? read_image(file, cv::IMREAD_GRAYSCALE)
                                         : cv::Mat::ones(scene.truth.size(), CV_8U);
  require_one_size(folder, {visible, scene.truth});
  cv::Mat2f truth(scene.truth.size(), {kUnknown, kUnknown});
  const cv::Rect2f inside(-0.5F, -0.5F, static_cast<float>(truth.cols) - 0.01F,
                          static_cast<float>(truth.rows) - 0.01F);
  for (auto each = scene.truth.begin(); each != scene.truth.end(); ++each) {
    const cv::Point2f to = cv::Point2f(each.pos()) + cv::Point2f(*each);
    if (visible(each.pos()) != 0 && inside.contains(to)) truth(cv::Point(to)) = -*each;
  }
  return {{scene.color[1], scene.color[0]}, truth};
}

FlowScene relit(const FlowScene& scene, double gain, double offset) {
  cv::Mat second;
  scene.color[1].convertTo(second, CV_8U, gain, offset);
  return {{scene.color[0], second}, scene.truth};
}

FlowScene as_flow(const StereoScene& scene) {
  cv::Mat truth;
  cv::merge(std::array<cv::Mat, 2>{-scene.truth, cv::Mat1f::zeros(scene.truth.size())}, truth);
  return {{scene.left, scene.right}, truth.setTo(cv::Scalar::all(kUnknown), scene.truth == 0)};
}

}  // namespace

void run_flow(const Settings& settings) {
  race_on_every_scene("Optical flow", settings, [&](const FlowScene& scene) {
    std::vector<Method> methods = presets_on(scene, settings.presets, settings);
    if (settings.main_peer_only) return methods;
    methods.push_back(peer("Farneback", scene.gray, cv::FarnebackOpticalFlow::create()));
    methods.push_back(peer("DeepFlow", scene.gray, cv::optflow::createOptFlow_DeepFlow()));
    methods.push_back(peer("RLOF", scene.color, cv::optflow::DenseRLOFOpticalFlow::create()));
    return methods;
  });
}

void run_flow_parts(const Settings& settings) {
  const std::vector<std::pair<const char*, void (*)(FlowEffort&)>> parts{
      {"quality", [](FlowEffort& /*whole*/) {}},
      {"no search after the smallest level", [](FlowEffort& e) { e.search_level = 8; }},
      {"no relaxation", [](FlowEffort& e) { e.warps = e.finest_warps = 0; }},
      {"no weighted median", [](FlowEffort& e) { e.median_level = 16; }},
      {"no full size", [](FlowEffort& e) { e.finest_level = 1; }},
      {"no colour", [](FlowEffort& e) { e.color = false; }},
      {"no blur", [](FlowEffort& e) { e.blur = false; }}};
  race_on_every_scene("Optical flow, without each part", settings, [&](const FlowScene& scene) {
    std::vector<Method> methods;
    for (const auto& [name, remove] : parts) {
      FlowEffort effort = FlowEffort::of(Preset::quality);
      remove(effort);
      methods.push_back(following(name, scene, effort, settings.execution()));
    }
    return methods;
  });
}

void run_flow_reference(const Settings& settings) {
  Standings standings(settings.once());
  for (const Path& folder : entries_of(settings.data / "flow")) {
    if (has_large_motion(folder)) continue;
    race_on(
        standings, FlowScene::read(folder), folder.filename(), set_of(folder),
        [&](const FlowScene& scene) { return presets_on(scene, {Preset::reference}, settings); });
  }
  print(standings, "Optical flow, as published");
}

// More scenes with a known flow, made from those in the data. They show whether a method fits only
// the pairs that it is scored on.
void run_flow_variants(const Settings& settings) {
  Standings standings(settings.once());
  const Contenders presets = [&](const FlowScene& scene) {
    return presets_on(scene, settings.presets, settings);
  };
  for (const Path& folder : entries_of(settings.data / "flow")) {
    const auto add = [&](const FlowScene& changed, const std::string& change) {
      race_on(standings, changed, folder.filename().string() + change, set_of(folder) + change,
              presets);
    };
    const FlowScene scene = FlowScene::read(folder);
    for (const FlowScene& mirror : mirrors_of(scene)) add(mirror, " mirrored");
    if (has_large_motion(folder)) {
      add(reversed(scene, folder), " reversed");
    } else {
      add(relit(scene, 0.6, 0), " darker");
      add(relit(scene, 1.2, 20), " lighter");
    }
  }
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    race_on(standings, as_flow(StereoScene::read(folder)), folder.filename(), "Stereo pairs",
            presets);
  }
  print(standings, "Optical flow, on changed scenes");
}

}  // namespace benchmark
