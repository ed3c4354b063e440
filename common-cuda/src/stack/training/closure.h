// The monotone table with the greatest total gain: a maximum-weight closure, found by max-flow.
#pragma once

#include "cellular/stack_training.h"
#include "stack/training/gains.h"

namespace cellular {

struct Optimum {
  PatternSet table;
  /// The table's total gain. With `full` symmetry, the images' negatives count too.
  std::int64_t gain;
  /// No table with that symmetry gains more. It comes from the flow alone, so its being equal to
  /// `gain` proves the table optimal.
  std::int64_t bound;
};

/// `symmetry` is not `automatic`. Where the gains leave a choice, the table follows the median's.
Optimum best_table(Gains gains, const StackWindow& window, StackSymmetry symmetry);

}  // namespace cellular
