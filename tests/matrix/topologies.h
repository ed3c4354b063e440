#pragma once

#include "cellular/som.h"

namespace cellular::testing {

inline constexpr Topology kTopologies[] = {Topology::quad, Topology::rhombus, Topology::hexagonal};

}  // namespace cellular::testing
