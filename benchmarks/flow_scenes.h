// What the flow benchmarks share: scenes, and the contenders on them.
#pragma once

#include <array>

#include "cellular/flow.h"
#include "harness.h"

namespace benchmark {

struct FlowScene {
  using Frames = std::array<cv::Mat, 2>;

  FlowScene(const Frames& frames, cv::Mat2f true_flow);
  static FlowScene read(const Path& folder);

  Frames color;
  Frames gray;
  cv::Mat2f truth;
};

/// Whether the scene is from Sintel or KITTI, rather than Middlebury.
bool has_large_motion(const Path& folder);

// The scene must outlive each of these.

/// With the preset that `preset` is held against: fast for `fast`, and medium for the others.
Method dis(const FlowScene& scene, cellular::Preset preset);
/// It gets colour only if it would use it.
Method dls(const std::string& name, const FlowScene& scene, const cellular::FlowEffort& effort,
           const cellular::Execution& execution);
Method dls(const FlowScene& scene, cellular::Preset preset, const Settings& settings);

}  // namespace benchmark
