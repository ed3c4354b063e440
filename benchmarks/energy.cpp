// The presets on the published energy, against alpha-expansion and ICM.
#include <iostream>

#include "energy_race.h"
#include "scores.h"
#include "table.h"

namespace benchmark {

void run_energy(const Settings& settings) {
  using cellular::Preset;
  std::vector<Preset> presets = settings.presets;
  if (presets.size() > 1) presets.push_back(Preset::reference);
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
      Settings runs = settings;
      if (preset == Preset::reference) runs.repeats = 1;
      ends.push_back(outcome(cellular::StereoEffort::of(preset, cellular::StereoModel::published),
                             scene, runs));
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
    table.add({names[i], fixed(mean(gaps[i])),
               fixed(*std::max_element(gaps[i].begin(), gaps[i].end())), fixed(times[i], 0),
               fixed(times[0] / times[i], 1)});
  }
  std::cout << scenes << table;
}

}  // namespace benchmark
