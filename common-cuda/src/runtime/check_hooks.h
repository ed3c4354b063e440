// What the checked lane layer reports to the checked executor. Only the tests define these.
#pragma once

#include "runtime/portable.h"

namespace cellular::check_hooks {

/// Accesses are ordered across a `phase` or `lanes` boundary, and are not across the others.
enum class Scope {
  group,   ///< A strip, an item or a team of the launch.
  phase,   ///< The start or the end of a team's phase.
  member,  ///< One call of a phase's function.
  lanes,   ///< sync_lanes.
};

inline constexpr int kEveryLane = -1;

void begin(Scope scope);
void read(const void* address, size_t bytes, int lane);
void write(const void* address, size_t bytes, int lane);
void atomic(const void* address, size_t bytes);
/// A random step that has no factor in common with `count`.
int shuffling_step(int count);

}  // namespace cellular::check_hooks
