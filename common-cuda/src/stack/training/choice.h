// Settles what the options leave open: fits each candidate to some rows, and compares them on
// others.
#pragma once

#include "stack/definition.h"
#include "stack/training/observations.h"

namespace cellular {

/// The candidates are tried with the few samples nearest to the pixel, whose training takes no
/// time. The best gate and the noise's symmetry hardly depend on the window.
StackWindow trial_window(const StackWindow& window);

/// The gates that `auto` chooses from.
std::vector<StackGate> candidate_gates();

struct Choice {
  size_t gate;  ///< Among the candidates.
  StackSymmetry symmetry;
};

/// It reads the candidates' `fitting` and `validation` tallies.
Choice choose(const std::vector<GateTallies>& candidates, const StackWindow& window,
              StackSymmetry symmetry, const std::vector<StackStage>& earlier_stages);

}  // namespace cellular
