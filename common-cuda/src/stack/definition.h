// What a StackFilter holds.
#pragma once

#include <algorithm>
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
  bool is_automatic = false;  ///< Then it has no stages.
  std::string camera{};       ///< Only the denoiser reads it.

  bool operator==(const StackDefinition&) const = default;

  static const StackDefinition& of(const StackFilter& filter) { return *filter.definition_; }
  /// Throws InvalidArgument unless it defines a stack filter.
  static StackFilter make_filter(StackDefinition definition);
};

/// A gate's levels count in whole steps of 1/65535 of the range, which is this many to a level.
inline constexpr int kGateStepsPerLevel = 257;
inline int gate_steps(const StackGate& gate) {
  return static_cast<int>(std::lround(gate.levels * kGateStepsPerLevel));
}

inline StackGate rounded(const StackGate& gate) {
  return {gate.kind, static_cast<double>(gate_steps(gate)) / kGateStepsPerLevel};
}

inline int squared_distance(StackSample s) { return s.dx * s.dx + s.dy * s.dy + s.frame * s.frame; }

/// Whether `text` has only the characters of a drawn window, and some that no name has.
bool is_drawing(std::string_view text);

/// How many frames before the pixel's, and after it, a window takes samples from.
inline int frames_before(const StackWindow& window) {
  return std::max(0, -window.samples.front().frame);
}
inline int frames_after(const StackWindow& window) {
  return std::max(0, window.samples.back().frame);
}

/// Each throws InvalidArgument.
void validate(const StackWindow& window);
void validate(const StackGate& gate);

}  // namespace cellular
