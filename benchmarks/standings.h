#pragma once

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "harness.h"

namespace benchmark {

/// For each scene or set of scenes, one tally for each method, in the methods' order.
template <class Tally>
using Groups = std::map<std::string, std::vector<Tally>>;

/// Gathers the figures of one capability. A Tally has `add(method, lap, scene)`.
template <class Tally>
class Standings {
 public:
  explicit Standings(const Settings& settings) : settings_(settings) {}

  /// Races the methods on the scene from `folder`, which belongs to `set`.
  template <class Scene>
  void run(const std::vector<Method>& methods, const Scene& scene, const Path& folder,
           const std::string& set) {
    const std::vector<Lap> laps = race(methods, settings_);
    const auto add_to = [&](std::vector<Tally>& tallies) {
      tallies.resize(methods.size());
      for (size_t i = 0; i < methods.size(); ++i) tallies[i].add(methods[i], laps[i], scene);
    };
    add_to(sets_[set]);
    if (settings_.per_scene) add_to(scenes_[folder.filename()]);
  }

  /// `tabulate(title, groups)` makes a Table.
  template <class Tabulate>
  void print(const std::string& title, const Tabulate& tabulate) const {
    std::cout << tabulate(title + ", by scene", scenes_) << tabulate(title, sets_);
  }

  /// Plots `score(tally)` against time, for each set.
  template <class Score>
  void draw(const std::string& title, const std::string& score_name, const Score& score) const {
    for (const auto& [set, tallies] : sets_) {
      std::vector<Standing> all;
      for (const Tally& tally : tallies)
        all.push_back({tally.method, tally.milliseconds, score(tally)});
      settings_.draw(
          score_against_time(std::string(title).append(": ").append(set), score_name, all));
    }
  }

 private:
  const Settings& settings_;
  Groups<Tally> scenes_;
  Groups<Tally> sets_;
};

}  // namespace benchmark
