// What the tests of the flow estimator share.
#pragma once

#include <array>
#include <cmath>

#include "cellular/flow.h"
#include "support/errors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing::flows {

using Frame = Pixels<uint8_t>;
using Flow = Pixels<float>;  // Two channels.

inline constexpr Size kSize{260, 200};
inline constexpr std::array kPresets{Preset::fast, Preset::balanced, Preset::quality};
inline const Execution kCpu{.backend = Backend::cpu};

inline FlowOutputs into(Flow& flow) {
  return {.flow = {reinterpret_cast<FlowVector*>(flow.values.data()), flow.width, flow.height,
                   flow.pitch()}};
}

inline Flow flow_between(const Frame& first, const Frame& second, const FlowOptions& options = {}) {
  Flow flow(first.width, first.height, 2);
  FlowEstimator(options, kCpu).compute(first.image(), second.image(), into(flow));
  return flow;
}

// Over the pixels that both frames show.
inline double endpoint_error(const MovingScene& scene, const Flow& flow) {
  double total = 0;
  int count = 0;
  for (const auto [x, y] : positions({flow.width, flow.height})) {
    if (scene.visible.at(x, y) == 0) continue;
    const FlowVector truth = scene.motion.at(x, y);
    total += std::hypot(flow.at(x, y, 0) - truth.u, flow.at(x, y, 1) - truth.v);
    ++count;
  }
  return total / count;
}

}  // namespace cellular::testing::flows
