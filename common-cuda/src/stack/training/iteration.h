// The iterative solver: TRAIN, of Fong, Adams, Coyle and Yoo.
#pragma once

#include "runtime/workspace.h"
#include "stack/training/problem.h"

namespace cellular {

/// The paper's D, in an executor's memory. It starts at 0.
class DecisionVector {
 public:
  /// `gains` has one for each pattern: the paper's Dopt.
  DecisionVector(Executor& executor, std::vector<int64_t> gains);

  /// Adds the gains, and applies STACK.
  void iterate();

  struct Threshold {
    PatternSet negative;
    /// STACK only moves amounts to supersets, which lowers no monotone table's total. So no table
    /// gains more than this, divided by the iterations since the last call.
    int64_t positive_sum;
  };
  /// Of the decisions' growth since the last call. The paper takes the decisions themselves, but
  /// they carry the first iterations' errors for ever, and need about four times as many
  /// iterations.
  Threshold threshold();

 private:
  Workspace workspace_;
  int samples_;
  int stored_samples_;  ///< Enough to fill the lanes.
  int64_t* gains_;
  int64_t* decisions_;
  int64_t* earlier_;
  uint32_t* negative_;
  int64_t* sums_;
};

/// Stops once the solution's gap is within `tolerance`, or after `most_iterations`.
Solution solve_by_iteration(const Problem& problem, Executor& executor, double tolerance,
                            int most_iterations, Progress& progress);

}  // namespace cellular
