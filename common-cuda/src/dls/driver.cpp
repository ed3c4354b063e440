#include "dls/driver.h"

namespace cellular {

void search(SearchProblem& problem, const Schedule& schedule) {
  for (int level = schedule.coarsest; level >= schedule.finest; --level) {
    problem.enter(level);
    for (int index = 0; index < problem.rounds(level); ++index) {
      Round round{level, index, problem.moves(level, index), {}, {}};
      if (schedule.frontiers == Frontiers::shifting) {
        // Each level starts further on in the cycle, or its frontiers would lie on the last one's.
        round.cells = ShiftedCells::shift(index + 2 * (schedule.coarsest - level));
        problem.improve(round);
      } else {
        for (; round.sites.colour < ColourClass::kColours; ++round.sites.colour) {
          problem.improve(round);
        }
      }
    }
    problem.leave(level);
  }
}

}  // namespace cellular
