#include <limits>

#include "cellular/flow.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// As on video: each step takes one new frame.
Scenario timed(const char* name, Preset preset) {
  const auto prepare = [=](Rig& rig, Size size) {
    const float fast = static_cast<float>(size.width) / 50;
    const MovingScene scene = moving_scene(size, {1.3F, -0.6F}, {-fast, fast / 2});
    auto estimator = std::make_shared<FlowEstimator>(FlowOptions{.effort = FlowEffort::of(preset)},
                                                     rig.execution());
    return [estimator, frame = rig.image(scene.first), other = rig.image(scene.second),
            outputs = FlowOutputs{.flow = rig.output<FlowVector>(size)}]() mutable {
      estimator->next(frame, outputs);
      std::swap(frame, other);
    };
  };
  return {name, prepare, true};
}

Scenario::Step every_output_on_noise(Rig& rig, Size size) {
  FlowOptions options{.seed = 7, .effort = FlowEffort::of(Preset::quality)};
  options.effort.warps = options.effort.finest_warps = options.effort.relax_sweeps = 1;
  auto estimator = std::make_shared<FlowEstimator>(options, rig.execution());
  Pixels<FlowVector> initial(size.width, size.height, 1, {9.5F, -3});
  for (size_t i = 0; i < initial.values.size(); i += 3) {
    initial.values[i] = {std::numeric_limits<float>::quiet_NaN(), i % 2 == 0 ? 1e10F : -3e4F};
  }
  const FlowOutputs outputs{.flow = rig.output<FlowVector>(size),
                            .consistent = rig.output<uint8_t>(size),
                            .picture = {PixelFormat::bgr, rig.output<uint8_t>(size, 3)}};
  return [=, first = rig.image(noise<uint8_t>(size, 3, 1)),
          second = rig.image(noise<uint8_t>(size, 3, 2)),
          start = rig.input(initial)] { estimator->compute(first, second, outputs, start); };
}

const bool kAdded = add_scenarios({
    timed("flow_fast", Preset::fast),
    timed("flow_balanced", Preset::balanced),
    {"flow_every_output_on_noise", every_output_on_noise},
});

}  // namespace
}  // namespace cellular::testing
