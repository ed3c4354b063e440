// The driver of distributed local search. It owns the order of the work: levels from coarse to
// fine, rounds at each level, and each round's partition. A problem owns its energy and labels.
#pragma once

#include <array>
#include <vector>

#include "dls/labelling.h"
#include "runtime/workspace.h"

namespace cellular {

struct Schedule {
  Frontiers frontiers;
  int coarsest;                           ///< Level 0 is full size.
  int cell_side = ShiftedCells::kWidest;  ///< For the operators that are not dense.
  int period = 2;                         ///< Of synchronized execution.
  int patience = 0;                       ///< As in LocalSearch.
  int first_shift = 0;

  static Schedule of(const LocalSearch& search, int coarsest);
};

class SearchProblem {
 public:
  virtual ~SearchProblem() = default;

  /// Makes the level's first labels, from those of the level before if there is one.
  virtual void enter(int level) = 0;
  /// A budget of rounds, which may be 0. It needs nothing read back from a GPU.
  virtual int rounds(int level) const = 0;
  virtual Moves moves(int level, int round) const = 0;
  /// Launches a step of a round: a kernel that applies its moves to the problem's energy.
  virtual void improve(const Round& round) = 0;
  /// Called after each round. Returns false if it is known to have gained nothing.
  virtual bool end_round(int /*level*/, int /*round*/) { return true; }
  /// Whatever follows the search at a level, outside the energy.
  virtual void leave(int /*level*/) {}
};

void search(SearchProblem& problem, const Schedule& schedule);

/// Launches a step of a round of the thesis's operators, on `layers` layers of the labels.
template <class Energy>
void move_pixels(Executor& executor, const Energy& energy, const LabellingOf<Energy>& problem,
                 int layers, Frontiers frontiers, const Round& round) {
  const auto& labels = problem.labels;
  if (frontiers == Frontiers::shifting) {
    executor.launch(MoveInCells<Energy>{energy, problem, round},
                    round.cells.cover(labels.width, labels.height, layers));
  } else {
    executor.launch(MoveSites<Energy>{energy, problem, round},
                    round.sites.cover(labels.width, labels.height, layers));
  }
}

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

/// Launches a message move or a line move along each axis, on labels of one size.
class AxisMoves {
 public:
  AxisMoves(Workspace& workspace, Grid pixels)
      : executor_(workspace.executor()),
        pixels_(pixels),
        from_(workspace.plane<int16_t>(pixels.width, pixels.height, pixels.layers)),
        to_(workspace.plane<int16_t>(pixels.width, pixels.height, pixels.layers)),
        caps_(workspace.plane<uint8_t>(pixels.width, pixels.height, 2 * pixels.layers)) {}

  /// `weight` is about the energy of a step of one label between neighbours. The range has
  /// kMaxLabels at most.
  template <class Energy>
  void improve(const Energy& energy, const Labelling<Label>& problem, int weight,
               const Round& round) const {
    int shift = 0;
    while (weight >> shift > kSteepestSlope) ++shift;
    const int slope = weight >> shift;
    const CellSearch search{.from = from_,
                            .to = to_,
                            .caps = caps_,
                            .lowest = problem.lowest,
                            .highest = problem.highest,
                            .slope = slope,
                            .ramp = CellSearch::ramp_of(slope),
                            .every_label = problem.highest - problem.lowest < kMaxCandidates,
                            .construct = false,
                            .round = round,
                            .savings = problem.savings};
    for (int axis = 0; axis < 2; ++axis) {
      executor_.launch(
          TakeComponent{problem.labels, axis, from_, caps_, slope * kLongestProposedStep}, pixels_);
      executor_.launch(
          ImproveCells<AlongAxis<Energy>>{{energy, problem.labels, axis, shift}, search},
          round.cells.cover(pixels_.width, pixels_.height, pixels_.layers));
      executor_.launch(ReturnComponent{to_, axis, problem.labels}, pixels_);
    }
  }

 private:
  static constexpr int kSteepestSlope = kMostProposedCap / kLongestProposedStep;

  Executor& executor_;
  Grid pixels_;
  Plane<int16_t> from_;
  Plane<int16_t> to_;
  Plane<uint8_t> caps_;
};

}  // namespace cellular
