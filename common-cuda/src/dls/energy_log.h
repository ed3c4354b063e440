#pragma once

#include <array>
#include <vector>

#include "cellular/local_search.h"
#include "runtime/workspace.h"

namespace cellular {

/// Follows the energy of layer 0 from round to round: the energy at a level's start, less what the
/// moves say that they saved. Each reading waits for the executor.
class EnergyLog {
 public:
  static constexpr int kMostLayers = 2;

  EnergyLog(Workspace& workspace, bool is_kept)
      : executor_(workspace.executor()),
        counters_(workspace.array<int64_t>(kMostLayers)),
        is_kept_(is_kept) {}

  /// For the kernels that move labels; null if no log is kept.
  int64_t* savings() const { return is_kept_ ? counters_ : nullptr; }

  /// `measure(totals)` launches a kernel that adds each layer's energy to its total.
  template <class Measure>
  void start_level(int level, const Measure& measure) {
    if (!is_kept_) return;
    executor_.fill(counters_, 0, sizeof(Counts));
    measure(counters_);
    entries_.push_back({level, 0, take_counts()[0]});
  }

  /// Returns false if the log is kept and the round has gained nothing.
  bool end_round(int level, int round) {
    if (!is_kept_) return true;
    const Counts saved = take_counts();
    entries_.push_back({level, round + 1, entries_.back().energy - saved[0]});
    return saved[0] > 0;
  }

  const std::vector<RoundEnergy>& entries() const { return entries_; }

 private:
  using Counts = std::array<int64_t, kMostLayers>;

  Counts take_counts() {
    Counts counts{};
    executor_.copy(counts.data(), counters_, counts.size());
    executor_.fill(counters_, 0, sizeof counts);
    return counts;
  }

  Executor& executor_;
  int64_t* counters_;
  bool is_kept_;
  std::vector<RoundEnergy> entries_;
};

}  // namespace cellular
