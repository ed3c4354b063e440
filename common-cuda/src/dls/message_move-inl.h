// The message move: approximate inference on a whole cell. Rows and columns take turns, and each
// treats the other's messages as part of its own costs.
#pragma once

#include "dls/chains-inl.h"

namespace cellular::LANE_LAYER {

class MessageMove : public ChainSolver {
 public:
  LANE_FN explicit MessageMove(const ChainSolver& solver) : ChainSolver(solver) {}

  /// Leaves the proposal in scratch.choice.
  LANE_FN void propose(int sweeps) const {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (sweep > 0) add(kSum, kDown, kUp, kData);
      turn(sweep > 0 ? kSum : kData, kUnary);
      sweep_both_ways(scratch_.rows, kRight, sweep > 0);
      add(kUnary, kRight, kLeft);
      turn(kUnary, kSum);
      add(kUnary, kSum, kData);
      if (sweep + 1 < sweeps) sweep_both_ways(scratch_.columns, kDown, sweep > 0);
    }
    team_.warps(1, [&](int /*only*/) { solve(scratch_.columns); });
  }

 private:
  LANE_FN void sweep_both_ways(const Chains& chains, int messages, bool reweighted) const {
    if (!reweighted) {
      team_.warps(2, [&](int way) { pass<false>(chains, messages, way); });
      return;
    }
    // The backward pass reads what the forward pass has just written.
    team_.warps(1, [&](int /*only*/) {
      for (int way = kForward; way <= kBackward; ++way) pass<true>(chains, messages, way);
    });
  }
};

}  // namespace cellular::LANE_LAYER
