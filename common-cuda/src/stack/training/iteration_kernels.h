// The paper's STACK and THRESHOLD, on a decision vector with one number for every pattern.
#pragma once

#include "runtime/kernel.h"

namespace cellular {

/// A vector of lanes covers the patterns that differ in the first kLaneSamples samples. A decision
/// vector is at least that long.
inline constexpr int kLaneSamples = 5;

/// STACK, for the samples from `first` up to `end`. Wherever a pattern's number is above that of
/// the pattern with one more sample, the two share their sum, and the larger half goes up.
///
/// A team takes a tile of rows of kLanes patterns. Its rows differ in the `row_samples` samples
/// from `row_start` on, and those must include all the samples to do that the lanes do not.
struct StackDecisions {
  static constexpr int kMostRowSamples = 7;
  struct Scratch {
    Array<Array<int64_t, kLanes>, 1 << kMostRowSamples> rows;
  };
  using Shape = Teams<Scratch, 8>;
  int64_t* decisions;
  const int64_t* gains;  ///< If not null, they are added first.
  int first;
  int end;
  int row_start;
  int row_samples;
};

/// THRESHOLD, on what the decisions have grown by since `earlier`, which it brings up to date. A
/// team takes `rows` rows of kLanes patterns.
struct ThresholdDecisions {
  /// Less of a fall is not negative. Patterns whose gains cancel must be taken together or not at
  /// all, and STACK's rounding would part them at random.
  static constexpr int64_t kRoundingNoise = 64;
  struct Scratch {};
  using Shape = Teams<Scratch, 1>;
  const int64_t* decisions;
  int64_t* earlier;
  uint32_t* negative;  ///< A bit for each pattern.
  int64_t* sums;       ///< Of the positive growth: kLanes parts for each team.
  int rows;
};

}  // namespace cellular
