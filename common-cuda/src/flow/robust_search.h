#pragma once

#include "cellular/flow.h"
#include "dls/driver.h"
#include "flow/delivery.h"
#include "flow/frame_pyramid.h"
#include "flow/matching.h"

namespace cellular {

/// The robust model as a problem for distributed local search, for one pair. At each level nodes
/// search, pixels choose among their labels, occlusions are filled, and the field is relaxed and
/// filtered.
class RobustSearch final : private SearchProblem {
 public:
  /// `initial` is the caller's flow and `recalled` the last pair's. Either may be null. At each
  /// level a node takes the guess only if it matches better, so a wrong one does no harm.
  RobustSearch(Workspace& workspace, const FlowOptions& options, const FramePyramid& from,
               const FramePyramid& to, const Guess& initial, const Guess& recalled);

  /// Makes `solve` keep a direction's flow at the last level that it searches, for the next pair.
  Guess remember(Workspace& memory, int direction);

  /// Without `reports_check`, the result's `failed` is not fit to be shown.
  FoundFlow solve(bool reports_check);

 private:
  bool searches(int level) const { return level >= last_searched_; }
  Grid pixels(int layers) const { return {field_.width, field_.height, layers}; }
  Plane<float> new_field(int level, int directions);
  void enlarge_field(int level, int directions);
  void describe_frames(int level, int count);
  void check(int directions);
  void fill_occlusions();
  void relax(int level, int directions);

  void enter(int level) override;
  int rounds(int level) const override;
  Moves moves(int level, int round) const override;
  void improve(const Round& round) override;
  void leave(int level) override;

  Workspace& workspace_;
  Executor& executor_;
  const FlowOptions& options_;
  Array<const FramePyramid*, 2> pyramids_;
  Guess initial_;
  Guess recalled_;
  int last_searched_;
  int finest_;
  bool reports_check_ = false;
  Plane<float> remembered_;
  int remembered_direction_ = 0;

  FramePair frames_{};
  Nodes nodes_{};
  Plane<float> field_;
  Plane<float> spare_;
  Plane<int32_t> failed_;
};

}  // namespace cellular
