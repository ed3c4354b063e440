#pragma once

#include <optional>

#include "cellular/flow.h"
#include "dls/axis_moves.h"
#include "dls/driver.h"
#include "dls/energy_log.h"
#include "flow/delivery.h"
#include "flow/field.h"
#include "flow/frame_pyramid.h"
#include "flow/published_energy.h"

namespace cellular {

/// The thesis's flow as a problem for distributed local search, for one pair.
class PublishedSearch final : private SearchProblem {
 public:
  /// `initial` may be null. If not, it takes the place of the search's start.
  PublishedSearch(Workspace& workspace, const FlowOptions& options, const FramePyramid& from,
                  const FramePyramid& to, const Guess& initial);

  FoundFlow solve();

  const std::vector<RoundEnergy>& energies() const { return log_.entries(); }

 private:
  static constexpr int kBothWays = 2;

  Grid pixels(int layers = kBothWays) const { return {energy_.width, energy_.height, layers}; }
  Plane<float> new_field() {
    return workspace_.plane<float>(energy_.width, energy_.height, 2 * kBothWays);
  }
  void describe(int level);
  void start(int level);
  void measure(const Plane<const Label>& labels, int64_t* totals);
  void rest_if_nothing_moved();

  void enter(int level) override;
  int rounds(int level) const override;
  Moves moves(int level, int round) const override;
  void improve(const Round& round) override;
  bool end_round(int level, int round) override { return log_.end_round(level, round); }
  void leave(int level) override;

  Workspace& workspace_;
  Executor& executor_;
  const FlowOptions& options_;
  const LocalSearch& search_;
  Array<const FramePyramid*, 2> pyramids_;
  Guess initial_;
  int coarsest_;
  EnergyLog log_;

  PublishedFlow energy_{};
  Labelling<Label> problem_{};
  std::optional<AxisMoves> axis_moves_;
  Plane<float> field_;
};

}  // namespace cellular
