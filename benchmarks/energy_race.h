// What the two benchmarks of the published energy share.
#pragma once

#include <chrono>

#include "energy_peers.h"
#include "stereo_scenes.h"

namespace benchmark {

struct Progress {
  double milliseconds;
  int64_t energy;
};

inline StereoEnergy energy_of(const StereoScene& scene) {
  return {scene.left, scene.right, scene.range};
}

inline double percent_above(int64_t energy, int64_t other) {
  return 100 * (static_cast<double>(energy) / static_cast<double>(other) - 1);
}

/// One run of a peer, cycle by cycle.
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

/// The energy is worked out here from the labels, and not taken from cellmat.
inline Progress outcome(const cellular::StereoEffort& effort, const StereoScene& scene,
                        const Settings& settings) {
  const Lap lap = race({matching("", scene, {.num_disparities = scene.range, .effort = effort},
                                 settings.execution())},
                       settings)[0];
  return {lap.milliseconds, energy_of(scene)(cv::Mat1s(lap.result / 16))};
}

}  // namespace benchmark
