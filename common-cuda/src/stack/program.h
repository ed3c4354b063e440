// A small table as straight-line code.
//
// A monotone function is f = f0 or (sample and f1), where f0 and f1 are f with that sample fixed.
// On grey values `or` is max and `and` is min, so each node of the function's binary decision
// diagram is one step, and no thresholding is left to do.
#pragma once

#include <optional>
#include <vector>

#include "stack/kernels.h"
#include "stack/pattern_set.h"

namespace cellular {

struct MinMaxProgram {
  /// A slot is used again once its value is dead. The last step gives the result.
  std::vector<ProgramStep> steps;

  /// None if searching the table would be faster.
  static std::optional<MinMaxProgram> of(const PatternSet& table);
};

}  // namespace cellular
