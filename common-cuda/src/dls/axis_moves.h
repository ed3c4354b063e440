#pragma once

#include "dls/axes.h"
#include "runtime/workspace.h"

namespace cellular {

/// Launches the kernels of axes.h, on labels of one size.
class AxisMoves {
 public:
  AxisMoves(Workspace& workspace, Grid pixels)
      : executor_(workspace.executor()),
        pixels_(pixels),
        from_(workspace.plane<int16_t>(pixels.width, pixels.height, pixels.layers)),
        to_(workspace.plane<int16_t>(pixels.width, pixels.height, pixels.layers)),
        caps_(workspace.plane<uint8_t>(pixels.width, pixels.height, 2 * pixels.layers)) {}

  /// `weight` is about the energy of a step of one label between neighbours. The range has
  /// kMaxLabels at most.
  template <class Energy>
  void improve(const Energy& energy, const Labelling<Label>& problem, int weight,
               const Round& round) const {
    int shift = 0;
    while (weight >> shift > kSteepestSlope) ++shift;
    const int slope = weight >> shift;
    const CellSearch search{.from = from_,
                            .to = to_,
                            .caps = caps_,
                            .lowest = problem.lowest,
                            .highest = problem.highest,
                            .slope = slope,
                            .ramp = CellSearch::ramp_of(slope),
                            .every_label = problem.highest - problem.lowest < kMaxCandidates,
                            .construct = false,
                            .round = round,
                            .savings = problem.savings};
    for (int axis = 0; axis < 2; ++axis) {
      executor_.launch(
          TakeComponent{problem.labels, axis, from_, caps_, slope * kLongestProposedStep}, pixels_);
      executor_.launch(
          ImproveCells<AlongAxis<Energy>>{{energy, problem.labels, axis, shift}, search},
          round.cells.cover(pixels_.width, pixels_.height, pixels_.layers));
      executor_.launch(ReturnComponent{to_, axis, problem.labels}, pixels_);
    }
  }

 private:
  static constexpr int kSteepestSlope = kMostProposedCap / kLongestProposedStep;

  Executor& executor_;
  Grid pixels_;
  Plane<int16_t> from_;
  Plane<int16_t> to_;
  Plane<uint8_t> caps_;
};

}  // namespace cellular
