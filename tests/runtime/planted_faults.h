// Kernels that work on a CPU and would fail on a GPU, to show that the checked executor notices.
#pragma once

#include "runtime/kernel.h"

namespace cellular {

struct PlantedFault {
  enum class Kind {
    none,  ///< All of the below, done properly.
    stale_scratch,
    order_of_teams,
    order_of_members,
    lane_reads_without_sync,
    lane_overwrites_without_sync,
    members_race,
    teams_race,
    write_between_phases,
    out_of_bounds,
    misaligned,
  };
  struct Scratch {
    int32_t row[2 * kLanes];
  };
  using Shape = Teams<Scratch, 2>;

  Kind kind;
  int32_t* out;  ///< kLanes values for each team, and then a counter.
  int teams;
};

}  // namespace cellular
