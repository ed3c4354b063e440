#pragma once

#include "cellular/flow.h"
#include "dls/driver.h"
#include "flow/delivery.h"
#include "flow/frame_pyramid.h"
#include "flow/matching.h"

namespace cellular {

/// Flow as a problem for distributed local search, for one pair. At each level nodes search, pixels
/// choose among their labels, occlusions are filled, and the field is relaxed and filtered.
class FlowSearch final : private SearchProblem {
 public:
  /// `initial` has pairs of u and v at full size, or is null.
  FlowSearch(Workspace& workspace, const FlowOptions& options, const FramePyramid& from,
             const FramePyramid& to, Plane<const float> initial);

  /// Sets the inputs of `delivery`.
  void solve(DeliverFlow& delivery);

 private:
  bool searches(int level) const { return level >= last_searched_; }
  Grid pixels(int layers) const { return {field_.width, field_.height, layers}; }
  Plane<float> new_field(int level, int directions);
  void enlarge_field(int level, int directions);
  void describe_frames(int level, int count);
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
  Plane<const float> initial_;
  int finest_;
  int last_searched_;
  bool reports_check_ = false;

  FramePair frames_{};
  Nodes nodes_{};
  Plane<float> field_;
  Plane<int32_t> failed_;
  Plane<int32_t> occluded_;
};

}  // namespace cellular
