// The two solvers, what they are given, and what they give back.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cellular/stack_training.h"
#include "runtime/workspace.h"
#include "stack/definition.h"
#include "stack/training/gains.h"
#include "stack/training/progress.h"

namespace cellular {

/// A group of flips and rotations that map a window onto itself, as they act on patterns. The
/// patterns that it maps into one another are an orbit, and the least stands for them all.
class Symmetries {
 public:
  /// All that the window has, or the identity alone.
  Symmetries(const StackWindow& window, bool all);

  int samples() const { return samples_; }
  int count() const { return count_; }

  Pattern least(Pattern p) const { return count_ == 1 ? p : least_of(orbit(p)); }

  /// Calls f with the pattern under each symmetry, so `count()` times, and perhaps with repeats.
  template <class F>
  void for_orbit(Pattern p, const F& f) const {
    if (count_ == 1) return f(p);
    const Orbit all = orbit(p);
    for (int i = 0; i < count_; ++i) f(all[i]);
  }

 private:
  static constexpr int kMost = 8;
  /// A pattern under each symmetry. A smaller group repeats the identity.
  using Orbit = std::array<Pattern, kMost>;

  Orbit orbit(Pattern p) const {
    Orbit all{};
    for (int byte = 0; byte < 4; ++byte) all = merged(all, by_byte_[byte][p >> (8 * byte) & 0xFF]);
    return all;
  }
  static Orbit merged(Orbit a, const Orbit& b) {
    for (int i = 0; i < kMost; ++i) a[i] |= b[i];
    return a;
  }
  static Pattern least_of(const Orbit& orbit) {
    Pattern least = orbit[0];
    for (const Pattern p : orbit) least = std::min(least, p);
    return least;
  }

  int samples_;
  int count_ = 0;
  /// The orbits of the patterns that lie within one byte.
  std::vector<std::array<Orbit, 256>> by_byte_{4};
};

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

// The exact solver: the monotone table with the greatest gain is a maximum-weight closure.

/// Its gain equals its bound, which is worked out from the flow alone.
Solution solve_by_max_flow(const Problem& problem, Progress& progress);

// The iterative solver: TRAIN, of Fong, Adams, Coyle and Yoo.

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
