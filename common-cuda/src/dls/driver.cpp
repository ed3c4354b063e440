#include "dls/driver.h"

#include <algorithm>

namespace cellular {
namespace {

void run_round(SearchProblem& problem, const Schedule& schedule, int level, int index) {
  const Moves moves = problem.moves(level, index);
  if (schedule.frontiers == Frontiers::synchronized) {
    for (ColourClass sites{schedule.period}; sites.colour < sites.colours(); ++sites.colour) {
      problem.improve({level, index, 0, moves, {}, sites});
    }
    return;
  }
  // Each level starts further on in the cycle, or its frontiers would lie on the last one's.
  const int shift = schedule.first_shift + index + 2 * (schedule.coarsest - level);
  for (int step = 0; step < moves.size; ++step) {
    const Move& move = moves.list[step];
    const int side = is_dense(move.kind) ? ShiftedCells::kWidest : schedule.cell_side;
    problem.improve(
        {level, index, step, Moves::of(move), ShiftedCells::shift(shift + 3 * step, side), {}});
  }
}

}  // namespace

Schedule Schedule::of(const LocalSearch& search, int coarsest) {
  int period = 2;
  for (const Move& move : search.moves) {
    if (move.kind == Operator::propagation) period = max(period, move.radius * move.step + 1);
  }
  return {search.frontiers, coarsest, search.cell_side, period, search.patience};
}

void search(SearchProblem& problem, const Schedule& schedule) {
  for (int level = schedule.coarsest; level >= 0; --level) {
    problem.enter(level);
    for (int index = 0, idle = 0; index < problem.rounds(level); ++index) {
      run_round(problem, schedule, level, index);
      idle = problem.end_round(level, index) ? 0 : idle + 1;
      if (schedule.patience > 0 && idle == schedule.patience) break;
    }
    problem.leave(level);
  }
}

}  // namespace cellular
