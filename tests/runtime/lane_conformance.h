#pragma once

#include <set>
#include <string>

#include "runtime/executor.h"

namespace cellular::testing {

/// Runs every lane operation on the executor, and names those that differ from their definitions.
std::set<std::string> nonconforming_lane_operations(Executor& executor);

}  // namespace cellular::testing
