// What both solvers are given, and what they give back.
#pragma once

#include "cellular/stack_training.h"
#include "stack/training/gains.h"
#include "stack/training/progress.h"
#include "stack/training/symmetry.h"

namespace cellular {

/// The figures are in the problem's terms: with `full` symmetry, the images' negatives count too.
struct Solution {
  PatternSet table;
  int64_t gain;
  int64_t bound;  ///< No table gains more.
  int64_t error;
  int iterations = 0;

  /// By what share the error may exceed the least possible. Infinite if that may be 0.
  double gap() const;
};

/// A gap as text, such as "0.83%". It is rounded up, so only 0 is "0%".
std::string percent(double gap);

/// To find the monotone table with the greatest total gain.
struct Problem {
  /// `symmetry` is not `automatic`. Throws InvalidArgument if the solvers' sums could overflow.
  Problem(Gains observed, int64_t error_of_minimum, const StackWindow& window,
          StackSymmetry symmetry);

  /// The table that leaves out `left_out`, which holds every subset of its members. But where the
  /// gains leave a choice, it follows the median's.
  Solution solution(const PatternSet& left_out, int64_t bound) const;

  Symmetries symmetries;
  Gains gains;         ///< Each orbit's are gathered on its least pattern.
  int64_t base_error;  ///< Of the filter that takes the window's minimum.
};

}  // namespace cellular
