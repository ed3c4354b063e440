#include "stack/training/solvers.h"

#include <cmath>
#include <numeric>
#include <optional>

#include "stack/training/kernels.h"

namespace cellular {
namespace {

// A team of THRESHOLD takes this many rows at most.
constexpr int kThresholdRows = 64;

// The gains are scaled so that their magnitudes add up to just under 2 to this power. That leaves
// room for every iteration, and makes STACK's rounding negligible however small the gains are.
constexpr int kGainBits = 41;
static_assert(kMaxStackIterations <= 1 << (61 - kGainBits));

// A look at the gap costs a few iterations, so it is taken after this share more of them.
constexpr int kLookEvery = 8;

int scale_of(const Problem& problem) {
  double magnitude = 1;
  for (const Gain& gain : problem.gains) magnitude += std::abs(static_cast<double>(gain.amount));
  return kGainBits - 1 - std::ilogb(magnitude * problem.symmetries.count());
}

// The gains of all the images' symmetric copies, times 2 to the `scale`. Rounding up keeps the
// bound true.
std::vector<int64_t> spread_gains(const Problem& problem, int scale) {
  std::vector<int64_t> all(size_t{1} << problem.symmetries.samples());
  for (const Gain& gain : problem.gains) {
    const int64_t amount = scale >= 0 ? gain.amount << scale : -(-gain.amount >> -scale);
    problem.symmetries.for_orbit(gain.pattern, [&](Pattern p) { all[p] += amount; });
  }
  return all;
}

}  // namespace

DecisionVector::DecisionVector(Executor& executor, std::vector<int64_t> gains)
    : workspace_(executor),
      samples_(std::countr_zero(gains.size())),
      stored_samples_(max(samples_, kLaneSamples)) {
  const size_t size = size_t{1} << stored_samples_;
  gains.resize(size);
  gains_ = workspace_.upload(gains);
  gains = std::vector<int64_t>();
  decisions_ = workspace_.filled<int64_t>(size);
  earlier_ = workspace_.filled<int64_t>(size);
  negative_ = workspace_.array<uint32_t>(size / kLanes);
  sums_ = workspace_.array<int64_t>(max<size_t>(size / kThresholdRows, kLanes));
}

void DecisionVector::iterate() {
  const int row_samples = min(StackDecisions::kMostRowSamples, stored_samples_ - kLaneSamples);
  const int tiles = 1 << (stored_samples_ - kLaneSamples - row_samples);
  for (int first = 0; first < samples_;) {
    const int row_start = clamp(first, kLaneSamples, stored_samples_ - row_samples);
    const int end = min(row_start + row_samples, samples_);
    workspace_.executor().launch(StackDecisions{decisions_, first == 0 ? gains_ : nullptr, first,
                                                end, row_start, row_samples},
                                 {tiles});
    first = end;
  }
}

DecisionVector::Threshold DecisionVector::threshold() {
  Executor& executor = workspace_.executor();
  const int rows = 1 << (stored_samples_ - kLaneSamples);
  const int teams = ceil_div(rows, kThresholdRows);
  executor.launch(ThresholdDecisions{decisions_, earlier_, negative_, sums_, rows / teams},
                  {teams});
  PatternSet negative(samples_);
  executor.copy(reinterpret_cast<uint32_t*>(negative.words().data()), negative_, rows);
  const std::vector<int64_t> sums = executor.download(sums_, teams * kLanes);
  return {std::move(negative), std::accumulate(sums.begin(), sums.end(), int64_t{0})};
}

Solution solve_by_iteration(const Problem& problem, Executor& executor, double tolerance,
                            int most_iterations, Progress& progress) {
  const int scale = scale_of(problem);
  DecisionVector decisions(executor, spread_gains(problem, scale));
  std::optional<Solution> best;
  int64_t bound = problem.base_error;  // No error is negative.
  for (int done = 0;;) {
    const int batch = min(1 + done / kLookEvery, most_iterations - done);
    for (int i = 0; i < batch; ++i) {
      decisions.iterate();
      ++done;
      if (!best) continue;
      progress.update("iteration ", done, ", within ", percent(best->gap()), " of the optimum");
    }
    const auto [negative, positive_sum] = decisions.threshold();
    // The best table has the symmetries and a whole gain, so the bound may be rounded down.
    const int64_t copies = int64_t{batch} * problem.symmetries.count();
    bound = min(bound, scale >= 0 ? positive_sum / copies >> scale
                                  : ceil_div(positive_sum, copies) << -scale);
    Solution latest = problem.solution(negative, bound);
    if (!best || latest.gain >= best->gain) best = std::move(latest);
    best->bound = bound;
    best->iterations = done;
    if (best->gap() <= tolerance || done == most_iterations) return std::move(*best);
  }
}

}  // namespace cellular
