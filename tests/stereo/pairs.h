// Stereo pairs with known answers, and ways to match and judge them.
#pragma once

#include <cmath>

#include "cellular/stereo.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {

inline constexpr Size kPairSize{240, 150};
inline const Execution kCpu{.backend = Backend::cpu};

inline MovingScene pair_with(float far, float near, Size size = kPairSize) {
  return moving_scene(size, {-far, 0}, {-near, 0});
}

inline Pixels<float> disparities(const MovingScene& scene, const StereoOptions& options) {
  Pixels<float> disparity(scene.first.width, scene.first.height);
  StereoMatcher(options, kCpu)
      .compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
  return disparity;
}

// Of all pixels, occluded ones included.
inline double share_off_by_one(const MovingScene& scene, const Pixels<float>& disparity) {
  int wrong = 0;
  for (const auto [x, y] : positions({disparity.width, disparity.height})) {
    wrong += std::abs(disparity.at(x, y) + scene.motion.at(x, y).u) > 1 ? 1 : 0;
  }
  return static_cast<double>(wrong) / static_cast<double>(disparity.values.size());
}

}  // namespace cellular::testing
