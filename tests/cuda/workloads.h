#pragma once

#include <bit>

#include "cellular/interpolation.h"
#include "stack/training/solvers.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {

/// Doubles the rate of a video: each step takes a frame, and draws the one before it.
template <Preset Chosen>
Scenario::Step interpolating(Rig& rig, Size size) {
  const MovingScene scene = moving_scene(size, {1.3F, -0.6F}, {-9, 4});
  const View<uint8_t> view = rig.output<uint8_t>(size, 3);
  auto interpolator = std::make_shared<FrameInterpolator>(
      InterpolationOptions{FlowEffort::of(Chosen)}, rig.execution());
  Image other = rig.image(scene.second);
  interpolator->next(other);
  return [=, frame = rig.image(scene.first)]() mutable {
    interpolator->next(frame);
    interpolator->draw(0.5, {{{{view.data, view.pitch}}}, view.memory});
    std::swap(frame, other);
  };
}

/// The scenarios that are timed, interpolation, and one iteration of TRAIN, which has no output to
/// compare. At 1920 by 1080 that is for a window of 25 samples.
inline std::vector<Scenario> workloads() {
  std::vector<Scenario> all = scenarios();
  std::erase_if(all, [](const Scenario& scenario) { return !scenario.timed; });
  const auto train = [](Rig& rig, Size size) -> Scenario::Step {
    const std::vector<int64_t> gains(std::bit_ceil(16U * size.width * size.height), 1);
    return [decisions = std::make_shared<DecisionVector>(rig.executor(), gains),
            &executor = rig.executor()] {
      decisions->iterate();
      executor.finish();
    };
  };
  all.push_back({"interpolation_fast", interpolating<Preset::fast>});
  all.push_back({"interpolation_balanced", interpolating<Preset::balanced>});
  all.push_back({"train_5x5", train});
  return all;
}

}  // namespace cellular::testing
