// Optical flow against DIS: beside OpenCV's other methods, without each of its parts, as published,
// and on changed copies of the scenes.
#include <algorithm>
#include <opencv2/optflow.hpp>
#include <opencv2/video/tracking.hpp>

#include "flow_scenes.h"
#include "flow_variants.h"
#include "scores.h"
#include "standings.h"
#include "table.h"

namespace benchmark {
namespace {

using cellular::FlowEffort;
using cellular::Preset;

Method peer(const std::string& name, const FlowScene::Frames& frames,
            const cv::Ptr<cv::DenseOpticalFlow>& estimator) {
  return {name, [&frames, estimator] {
            cv::Mat flow;
            estimator->calc(frames[0], frames[1], flow);
            return flow;
          }};
}

// One method on one scene or on a set of them.
struct Tally {
  std::string method;
  std::vector<double> errors;
  double milliseconds = 0;

  void add(const Method& entrant, const Lap& lap, const FlowScene& scene) {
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

// The methods that `others(scene)` gives, after DIS.
template <class Others>
void race_on(Standings<Tally>& standings, const FlowScene& scene, const Path& name,
             const std::string& set, const Others& others) {
  std::vector<Method> methods{dis(scene, Preset::fast), dis(scene, Preset::balanced)};
  for (Method& method : others(scene)) methods.push_back(std::move(method));
  standings.run(methods, scene, name, set);
}

template <class Others>
void race_on_every_scene(const std::string& title, const Settings& settings, const Others& others) {
  Standings<Tally> standings(settings);
  for (const Path& folder : entries_of(settings.data / "flow")) {
    race_on(standings, FlowScene::read(folder), folder,
            has_large_motion(folder) ? "Sintel, KITTI" : "Middlebury", others);
  }
  standings.print(title, tabulate);
  standings.draw(title, "endpoint error, px (less is better)",
                 [](const Tally& tally) { return mean(tally.errors); });
}

std::vector<Method> presets_on(const FlowScene& scene, const Settings& settings) {
  std::vector<Method> methods;
  methods.reserve(settings.presets.size());
  for (const Preset preset : settings.presets) methods.push_back(dls(scene, preset, settings));
  return methods;
}

Settings once(Settings settings) {
  settings.repeats = 1;
  return settings;
}

}  // namespace

void run_flow(const Settings& settings) {
  race_on_every_scene("Optical flow", settings, [&](const FlowScene& scene) {
    std::vector<Method> methods = presets_on(scene, settings);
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
      methods.push_back(dls(name, scene, effort, settings.execution()));
    }
    return methods;
  });
}

void run_flow_reference(const Settings& settings) {
  const Settings slow = once(settings);
  Standings<Tally> standings(slow);
  for (const Path& folder : entries_of(settings.data / "flow")) {
    if (has_large_motion(folder)) continue;
    race_on(standings, FlowScene::read(folder), folder, "Middlebury", [&](const FlowScene& scene) {
      return std::vector{dls(scene, Preset::reference, settings)};
    });
  }
  standings.print("Optical flow, as published", tabulate);
}

void run_flow_variants(const Settings& settings) {
  const Settings untimed = once(settings);
  Standings<Tally> standings(untimed);
  for_each_flow_variant(
      settings.data, [&](const FlowScene& scene, const std::string& name, const std::string& set) {
        race_on(standings, scene, name, set,
                [&](const FlowScene& each) { return presets_on(each, settings); });
      });
  standings.print("Optical flow, on changed scenes", tabulate);
}

}  // namespace benchmark
