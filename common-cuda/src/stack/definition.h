// What a StackFilter holds.
#pragma once

#include <cmath>
#include <vector>

#include "cellular/stack_filter.h"
#include "stack/pattern_set.h"

namespace cellular {

struct StackStage {
  StackWindow window;
  StackGate gate;
  PatternSet table;

  bool operator==(const StackStage&) const = default;
};

struct StackDefinition {
  std::vector<StackStage> stages;
  StackFilter::Record record{};

  bool operator==(const StackDefinition&) const = default;
};

/// A gate's levels count in whole steps of 1/65535 of the range, which is this many to a level.
inline constexpr int kGateStepsPerLevel = 257;
inline int gate_steps(const StackGate& gate) {
  return static_cast<int>(std::lround(gate.levels * kGateStepsPerLevel));
}

/// Each throws InvalidArgument.
void validate(const StackWindow& window);
void validate(const StackGate& gate);

}  // namespace cellular
