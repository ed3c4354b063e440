// Turns images into gains.
#pragma once

#include <vector>

#include "cellular/stack_training.h"
#include "runtime/host_executor.h"
#include "stack/gate.h"
#include "stack/training/gains.h"

namespace cellular {

/// One channel of a clean image, and what the filter is given for it. Rows are not padded.
struct Example {
  int width;
  int height;
  const uint16_t* clean;
  const uint16_t* noisy;
};

/// Some of the rows of every image. The rows are dealt to eight folds, a few at a time, so that
/// each fold sees every part of an image and a window stays mostly within its fold.
struct Folds {
  static constexpr int kCount = 8;
  static constexpr int kBandRows = 8;

  uint8_t bits = 0xFF;

  bool contain(int y) const { return (bits >> (y / kBandRows % kCount) & 1) != 0; }
  Folds without(Folds other) const { return {static_cast<uint8_t>(bits & ~other.bits)}; }
};

/// What a stage is trained on.
struct Lesson {
  std::vector<Example> examples;
  SampleRange range;
  StackLoss loss;
  Folds folds;
};

struct Observations {
  Gains gains;
  /// The error of the filter that takes the window's minimum. Any other's is less by its gain.
  double base_error = 0;

  double error_of(const PatternSet& table) const {
    return base_error - static_cast<double>(total_gain(gains, table));
  }
};

Observations observe(HostExecutor& executor, const Lesson& lesson, const StackWindow& window,
                     const StackGate& gate);

}  // namespace cellular
