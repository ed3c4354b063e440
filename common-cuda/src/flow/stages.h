// The stages of flow, in the order in which estimator.cpp runs them.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "cellular/flow.h"
#include "flow/delivery.h"
#include "flow/field.h"
#include "runtime/arguments.h"
#include "runtime/workspace.h"

namespace cellular {

/// A frame's channels at every level. It outlives a call, so that video prepares each frame once.
class FramePyramid {
 public:
  static constexpr int kMaxLevels = 12;

  explicit FramePyramid(Executor& executor) : workspace_(executor, FlowFeatures::kChannelMargin) {}

  void build(const Frame& frame, const FlowEffort& effort);
  void forget() { settings_ = {}; }

  /// Whether both are built, and in the same way.
  bool matches(const FramePyramid& other) const {
    return settings_ == other.settings_ && settings_.size.width > 0;
  }

  int coarsest() const { return coarsest_; }
  /// The smallest level whose shorter side still holds a patch, or 0. Those beyond it only start
  /// the search of a thin or tiny frame.
  int coarsest_whole() const { return coarsest_whole_; }
  bool has_colour() const { return settings_.channels != Channels::luma; }
  /// Luma, or green in its place.
  Plane<const uint8_t> grey(int level = 0) const {
    return levels_[level].layer(settings_.channels == Channels::rgb ? 1 : 0);
  }
  Plane<const uint8_t> channels(int level) const { return levels_[level]; }

 private:
  struct Settings {
    Size size;
    Channels channels = Channels::luma;
    bool blur = false;

    bool operator==(const Settings&) const = default;
  };

  Workspace workspace_;
  Settings settings_;
  int coarsest_ = 0;
  int coarsest_whole_ = 0;
  std::array<Plane<uint8_t>, kMaxLevels> levels_{};
};

/// What both models are given.
struct FlowJob {
  const FlowOptions& options;
  const FramePyramid& from;
  const FramePyramid& to;
  Guess initial;       ///< The caller's flow; may be null.
  bool reports_check;  ///< If not, the result's `failed` and `unmatched` are not fit to be shown.
  bool wants_reverse = false;  ///< Whether the result's field must have both directions.

  const FramePyramid& frame(int index) const { return index == 0 ? from : to; }
};

inline constexpr int kBothWays = 2;

/// What `temporal` carries from one pair to the next.
struct FlowHistory {
  explicit FlowHistory(Executor& executor)
      : memories{Workspace(executor, 0), Workspace(executor, 0)} {}

  /// The last flow from the later frame to the earlier, on the grid of the frame that is the
  /// earlier one next. The two memories take turns to hold it.
  Guess flow;
  std::array<Workspace, 2> memories;
  int free_memory = 0;
};

/// `last` is the last pair's flow, or null. With `temporal`, the search leaves this pair's flow of
/// the same direction in `history`.
FoundFlow search_robustly(Workspace& workspace, const FlowJob& job, const Guess& last,
                          FlowHistory& history);

/// An initial flow takes the place of the search's start.
FoundFlow search_as_published(Workspace& workspace, const FlowJob& job,
                              std::vector<RoundEnergy>& energies);

/// Runs the kernels of correlation.h.
void zero_unmatched(Workspace& workspace, const FlowJob& job, FoundFlow& found);

/// Keeps the last two frames, and finds the flow between them.
class FlowEngine {
 public:
  explicit FlowEngine(Executor& executor) : executor_(executor) {}

  /// The frame is not deep.
  void add_frame(const Frame& frame, const FlowEffort& effort);
  void forget() { later_->forget(); }
  bool has_pair() const { return earlier_->matches(*later_); }
  const FramePyramid& frame(int index) const { return index == 0 ? *earlier_ : *later_; }

  /// The result lies in `workspace`, and is empty if there is no pair. The job's frames are these.
  FoundFlow find(Workspace& workspace, const FlowJob& job);

  std::vector<RoundEnergy> energies;

 private:
  Executor& executor_;
  Workspace published_workspace_{executor_};
  std::unique_ptr<FramePyramid> earlier_ = std::make_unique<FramePyramid>(executor_);
  std::unique_ptr<FramePyramid> later_ = std::make_unique<FramePyramid>(executor_);
  FlowHistory history_{executor_};
};

}  // namespace cellular
