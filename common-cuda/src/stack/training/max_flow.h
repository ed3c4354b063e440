// The exact solver: the monotone table with the greatest gain is a maximum-weight closure.
#pragma once

#include "stack/training/problem.h"

namespace cellular {

/// Its gain equals its bound, which is worked out from the flow alone.
Solution solve_by_max_flow(const Problem& problem, Progress& progress);

}  // namespace cellular
