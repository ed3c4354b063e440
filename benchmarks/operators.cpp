// The thesis's chapter 7: operators alone and together, starts, and sizes, as energy against time.
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "energy_race.h"
#include "plot.h"
#include "table.h"

namespace benchmark {
namespace {

using cellular::LocalSearch, cellular::Move, cellular::Preset, cellular::Start,
    cellular::StereoEffort, cellular::StereoModel;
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

LocalSearch search_of(const Names& names, Start start = Start::winner_takes_all) {
  LocalSearch search{.moves = {}, .start = start};
  for (const char* name : names) search.moves.push_back(Move::named(name));
  return search;
}

class Comparison {
 public:
  Comparison(const Settings& settings, const StereoScene& scene)
      : settings_(settings), scene_(scene), peer_(trace(alpha_expansion, scene)) {
    settings_.repeats = 1;
  }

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
    cv::resize(teddy.left, scene.left, {}, scale, scale,
               scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
    cv::resize(teddy.right, scene.right, {}, scale, scale,
               scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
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

void run_operators(const Settings& settings) {
  StereoScene tsukuba = StereoScene::read(settings.data / "stereo" / "tsukuba");
  tsukuba.range = kTsukubaLabels;
  const Comparison on(settings, tsukuba);
  std::vector<Panel> panels{single_operators(on), combinations(on), starts(on), sizes(settings)};
  for (Panel& panel : panels) {
    Table table(panel.title,
                {"Method", "At first: above, %", "Time, s", "At last: above, %", "Time, s"});
    for (const auto& [name, points, labels] : panel.curves) {
      table.add({name, fixed(points.front().y), fixed(points.front().x), fixed(points.back().y),
                 fixed(points.back().x)});
    }
    std::cout << table;
    panel.x = Axis::logarithmic("seconds", 0.01, 100);
    panel.y = Axis::logarithmic("energy above alpha-expansion, %", 0.1, 1000);
    settings.draw(panel);
  }
}

}  // namespace benchmark
