// The driver of distributed local search. It owns the order of the work: levels from coarse to
// fine, rounds at each level, and each round's partition. A problem owns its energy and labels.
#pragma once

#include "dls/round.h"

namespace cellular {

struct Schedule {
  Frontiers frontiers;
  int coarsest;  ///< Level 0 is full size.
  int finest;
  int cell_side = ShiftedCells::kWidest;  ///< For the operators that are not dense.
  int period = ColourClass::kChequered;
  int patience = 0;  ///< As in LocalSearch.
  int first_shift = 0;

  /// Down to full size.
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

}  // namespace cellular
