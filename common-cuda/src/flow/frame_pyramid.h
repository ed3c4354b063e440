#pragma once

#include <array>

#include "cellular/flow.h"
#include "flow/features.h"
#include "runtime/arguments.h"
#include "runtime/workspace.h"

namespace cellular {

/// A frame's channels at every level. It outlives a call, so that video prepares each frame once.
class FramePyramid {
 public:
  static constexpr int kMaxLevels = 12;

  explicit FramePyramid(Executor& executor) : workspace_(executor, FlowFeatures::kChannelMargin) {}

  void build(const Frame& frame, const FlowEffort& effort);
  void forget() { recipe_ = {}; }

  /// Whether both are built, and in the same way.
  bool matches(const FramePyramid& other) const {
    return recipe_ == other.recipe_ && recipe_.size.width > 0;
  }

  int coarsest() const { return coarsest_; }
  /// The smallest level whose shorter side still holds a patch, or 0. Those beyond it only start
  /// the search of a thin or tiny frame.
  int coarsest_whole() const { return coarsest_whole_; }
  bool has_colour() const { return recipe_.channels != Channels::luma; }
  /// Luma, or green in its place.
  Plane<const uint8_t> grey(int level = 0) const {
    return levels_[level].layer(recipe_.channels == Channels::rgb ? 1 : 0);
  }
  Plane<const uint8_t> channels(int level) const { return levels_[level]; }

 private:
  struct Recipe {
    Size size;
    Channels channels = Channels::luma;
    bool blur = false;

    bool operator==(const Recipe&) const = default;
  };

  Workspace workspace_;
  Recipe recipe_;
  int coarsest_ = 0;
  int coarsest_whole_ = 0;
  std::array<Plane<uint8_t>, kMaxLevels> levels_{};
};

}  // namespace cellular
