// The published energy, against alpha-expansion and ICM: the presets, and the thesis's chapter 7,
// which has operators alone and together, starts, and sizes.
#include <chrono>
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "energy_peers.h"
#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

using cellular::LocalSearch, cellular::Move, cellular::Start, cellular::StereoEffort,
    cellular::StereoModel;
using Names = std::vector<const char*>;

constexpr int kTsukubaLabels = 16;
constexpr int kTeddyLabels = 64;
// A curve has a point at 1 round, and at this many times more each time, up to the most.
constexpr int kRoundsFactor = 3;
constexpr int kMostRounds = 81;

const Names& small_moves() {
  static const Names names{"local-move", "propagation"};
  return names;
}
const Names& thesis_choice() {
  static const Names names{"propagation", "pixels-expansion:pixels=75", "pixels-swap:pixels=75"};
  return names;
}

struct Progress {
  double milliseconds;
  int64_t energy;
};

StereoEnergy energy_of(const StereoScene& scene) { return {scene.left, scene.right, scene.range}; }

double percent_above(int64_t energy, int64_t other) {
  return 100 * (static_cast<double>(energy) / static_cast<double>(other) - 1);
}

// One run of a peer, cycle by cycle.
template <class Peer>
std::vector<Progress> trace(const Peer& peer, const StereoScene& scene) {
  std::vector<Progress> steps;
  const auto start = std::chrono::steady_clock::now();
  peer(energy_of(scene), [&](int64_t energy) {
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    steps.push_back({time.count(), energy});
  });
  return steps;
}

// The energy is worked out here from the labels, and not taken from cellmat.
Progress outcome(const StereoEffort& effort, const StereoScene& scene, const Settings& settings) {
  const Lap lap = race({matching("", scene, {.num_disparities = scene.range, .effort = effort},
                                 settings.execution())},
                       settings)[0];
  return {lap.milliseconds, energy_of(scene)(cv::Mat1s(lap.result / 16))};
}

// Each point is a time in seconds, and a percentage above alpha-expansion's last energy.
struct Curve {
  std::string name;
  std::vector<cv::Point2d> points;
};

struct Panel {
  std::string title;
  std::vector<Curve> curves;
};

LocalSearch search_of(const Names& names, Start start = Start::winner_takes_all) {
  LocalSearch search{.moves = {}, .start = start};
  for (const char* name : names) search.moves.push_back(Move::named(name));
  return search;
}

class Comparison {
 public:
  Comparison(const Settings& settings, const StereoScene& scene)
      : settings_(settings.once()), scene_(scene), peer_(trace(alpha_expansion, scene)) {}

  Curve curve(const std::string& name, const std::vector<Progress>& steps) const {
    Curve curve{name, {}};
    for (const Progress& step : steps) {
      curve.points.emplace_back(step.milliseconds / 1000,
                                percent_above(step.energy, peer_.back().energy));
    }
    return curve;
  }
  Curve peer() const { return curve("alpha-expansion", peer_); }
  Curve icm() const { return curve("ICM", trace(iterated_conditional_modes, scene_)); }

  Curve rounds_of(const std::string& name, LocalSearch search) const {
    std::vector<Progress> steps;
    for (search.rounds = 1; search.rounds <= kMostRounds; search.rounds *= kRoundsFactor) {
      steps.push_back(outcome({StereoModel::published, search}, scene_, settings_));
    }
    return curve(name, steps);
  }

  Curve preset(Preset preset) const {
    return curve(std::string(name_of(preset)),
                 {outcome(StereoEffort::of(preset, StereoModel::published), scene_, settings_)});
  }

 private:
  Settings settings_;
  const StereoScene& scene_;
  std::vector<Progress> peer_;
};

Panel single_operators(const Comparison& on) {
  Panel panel{"One operator", {on.peer(), on.icm()}};
  for (const char* name :
       {"local-move", "propagation", "pixels-move:pixels=2", "pixels-jump:pixels=2",
        "pixels-expansion:pixels=75", "pixels-swap:pixels=75", "window-move:tries=4",
        "window-jump:tries=4", "message", "line"}) {
    panel.curves.push_back(
        on.rounds_of(std::string(name_of(Move::named(name).kind)), search_of({name})));
  }
  return panel;
}

Panel combinations(const Comparison& on) {
  LocalSearch synchronized = search_of(small_moves());
  synchronized.frontiers = cellular::Frontiers::synchronized;
  Names all = thesis_choice();
  all.insert(all.end(), {"local-move", "window-move:tries=4", "pixels-move:pixels=2:tries=4"});
  return {
      "Operators together",
      {on.peer(), on.rounds_of("local-move, propagation", search_of(small_moves())),
       on.rounds_of("the same, synchronized", synchronized),
       on.rounds_of("propagation, window-move", search_of({"propagation", "window-move:tries=4"})),
       on.rounds_of("propagation, expansion, swap", search_of(thesis_choice())),
       on.rounds_of("those and three more", search_of(all)),
       on.rounds_of("message, line", search_of({"message", "line"}))}};
}

Panel starts(const Comparison& on) {
  Panel panel{"Starts, for local-move, propagation, expansion and swap", {on.peer()}};
  Names names = thesis_choice();
  names.push_back("local-move");
  for (const Start start : {Start::zero, Start::random, Start::winner_takes_all, Start::pyramid}) {
    panel.curves.push_back(on.rounds_of(std::string(name_of(start)), search_of(names, start)));
  }
  return panel;
}

// Each curve has a point for each size.
Panel sizes(const Settings& settings) {
  const StereoScene teddy = StereoScene::read(settings.data / "stereo" / "teddy");
  Panel panel{"Teddy at 1/2, 1 and 3/2 times its size and range", {}};
  for (const double scale : {0.5, 1.0, 1.5}) {
    StereoScene scene;
    const int interpolation = scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC;
    cv::resize(teddy.left, scene.left, {}, scale, scale, interpolation);
    cv::resize(teddy.right, scene.right, {}, scale, scale, interpolation);
    scene.range = static_cast<int>(kTeddyLabels * scale);
    const Comparison on(settings, scene);
    const std::vector<Curve> ends{on.peer(), on.icm(), on.preset(Preset::reference),
                                  on.preset(Preset::fast), on.preset(Preset::quality)};
    panel.curves.resize(ends.size());
    for (size_t i = 0; i < ends.size(); ++i) {
      panel.curves[i].name = ends[i].name;
      panel.curves[i].points.push_back(ends[i].points.back());
    }
  }
  return panel;
}

}  // namespace

void run_energy(const Settings& settings) {
  const std::vector<Preset> presets = settings.presets_and_reference();
  std::vector<std::string> names{"alpha-expansion", "ICM"};
  for (const Preset preset : presets) names.push_back(method_name(preset));

  Table scenes("Published energy, by scene",
               {"Scene", "Labels", "Method", "Energy", "Above, %", "Time, ms"});
  std::vector<std::vector<double>> gaps(names.size());
  std::vector<double> times(names.size());
  for (const auto& [name, labels] :
       {std::pair{"tsukuba", 16}, {"tsukuba", 64}, {"venus", 32}, {"teddy", 64}, {"cones", 64}}) {
    StereoScene scene = StereoScene::read(settings.data / "stereo" / name);
    scene.range = labels;
    std::vector<Progress> ends{trace(alpha_expansion, scene).back(),
                               trace(iterated_conditional_modes, scene).back()};
    for (const Preset preset : presets) {
      ends.push_back(outcome(StereoEffort::of(preset, StereoModel::published), scene,
                             preset == Preset::reference ? settings.once() : settings));
    }
    for (size_t i = 0; i < names.size(); ++i) {
      gaps[i].push_back(percent_above(ends[i].energy, ends[0].energy));
      times[i] += ends[i].milliseconds;
      if (!settings.per_scene) continue;
      scenes.add({name, std::to_string(labels), names[i], std::to_string(ends[i].energy),
                  fixed(gaps[i].back()), fixed(ends[i].milliseconds, 0)});
    }
  }

  Table table("Published energy",
              {"Method", "Above alpha-expansion, %", "Worst, %", "Time, ms", "Times sooner"});
  for (size_t i = 0; i < names.size(); ++i) {
    table.add({names[i], fixed(mean(gaps[i])), fixed(std::ranges::max(gaps[i])), fixed(times[i], 0),
               fixed(times[0] / times[i], 1)});
  }
  std::cout << scenes << table;
}

void run_operators(const Settings& settings) {
  StereoScene tsukuba = StereoScene::read(settings.data / "stereo" / "tsukuba");
  tsukuba.range = kTsukubaLabels;
  const Comparison on(settings, tsukuba);
  Table table("Operators", {"Comparison", "Method", "Time, s", "Above alpha-expansion, %"});
  for (const Panel& panel : {single_operators(on), combinations(on), starts(on), sizes(settings)}) {
    for (const auto& [name, points] : panel.curves) {
      for (const cv::Point2d& point : points)
        table.add({panel.title, name, fixed(point.x, 3), fixed(point.y)});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
