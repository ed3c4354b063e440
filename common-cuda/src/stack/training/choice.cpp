#include "stack/training/observations.h"

#include <algorithm>
#include <limits>

#include "stack/training/solvers.h"

namespace cellular {
namespace {

// The error changes slowly with the gate, so steps of about a third are fine enough.
constexpr std::array<double, 12> kGateLevels{1, 2, 4, 6, 9, 12, 16, 21, 28, 37, 50, 70};
// Observation files depend on these two: a change needs a new version of theirs.
constexpr size_t kTrialSamples = 9;
constexpr size_t kMostTrialSamples = 13;
// Less symmetry has to lower the error by this share to be believed. Symmetry is worth more to a
// large window, and on new images, than the trial shows.
constexpr double kAsymmetryMargin = 0.03;
// Likewise for another gate after `extremes`. The few errors that are left there favour one by
// chance, and on other images it harms pixels that were never noisy.
constexpr double kOtherGateMargin = 0.1;

bool is_extremes(const StackGate& gate) { return gate.kind == StackGate::Kind::extremes; }

}  // namespace

// It takes all the samples at a distance or none, so that no symmetry is lost, unless the nearest
// alone are too many.
StackWindow trial_window(const StackWindow& window) {
  if (window.samples.size() <= kTrialSamples) return window;
  std::vector<int> distances(window.samples.size());
  std::transform(window.samples.begin(), window.samples.end(), distances.begin(), squared_distance);
  std::sort(distances.begin(), distances.end());
  int farthest = distances[kTrialSamples - 1];
  const bool too_many =
      distances.size() > kMostTrialSamples && distances[kMostTrialSamples] == farthest;
  if (too_many && farthest > distances[0]) --farthest;

  StackWindow small = window;
  std::erase_if(small.samples, [&](StackSample s) { return squared_distance(s) > farthest; });
  small.samples.resize(std::min(small.samples.size(), kMostTrialSamples));
  return small;
}

std::vector<StackGate> candidate_gates() {
  std::vector<StackGate> gates{{StackGate::Kind::none}, {StackGate::Kind::extremes}};
  for (const double levels : kGateLevels) gates.push_back({StackGate::Kind::levels, levels});
  return gates;
}

Choice choose(const std::vector<GateTallies>& candidates, const StackWindow& window,
              StackSymmetry symmetry, const std::vector<StackStage>& earlier_stages) {
  const bool follows_extremes = !earlier_stages.empty() && is_extremes(earlier_stages.back().gate);
  std::vector<StackSymmetry> symmetries{symmetry};
  if (symmetry == StackSymmetry::automatic) {
    symmetries = {StackSymmetry::full, StackSymmetry::geometric, StackSymmetry::none};
  }
  const StackWindow small = trial_window(window);
  Progress silence;
  Choice best{0, symmetries.front()};
  double least_error = std::numeric_limits<double>::infinity();
  for (size_t gate = 0; gate < candidates.size(); ++gate) {
    const Tally& fitting = candidates[gate].of[GateTallies::fitting];
    const Tally& validation = candidates[gate].of[GateTallies::validation];
    double penalty =
        follows_extremes && !is_extremes(candidates[gate].gate) ? 1 + kOtherGateMargin : 1;
    for (const StackSymmetry each : symmetries) {
      const Problem problem(fitting.gains.unpacked(), fitting.base_error, small, each);
      const PatternSet table = solve_by_max_flow(problem, silence).table;
      const double error = static_cast<double>(validation.error_of(table)) * penalty;
      if (error < least_error) {
        least_error = error;
        best = {gate, each};
      }
      penalty += kAsymmetryMargin;
    }
  }
  return best;
}

}  // namespace cellular
