// The checked executor's hooks, which are nothing on the other lane layers.
#pragma once

#include "runtime/check_hooks.h"
#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER::checks {

using check_hooks::kEveryLane, check_hooks::Scope;

#ifdef LANES_CHECKED
using check_hooks::atomic, check_hooks::begin, check_hooks::read, check_hooks::write;
#else
LANE_FN void begin(Scope /*scope*/) {}
LANE_FN void read(const void* /*address*/, size_t /*bytes*/, int /*lane*/) {}
LANE_FN void write(const void* /*address*/, size_t /*bytes*/, int /*lane*/) {}
LANE_FN void atomic(const void* /*address*/, size_t /*bytes*/) {}
#endif

/// Calls f(0) to f(count - 1) on one CPU thread: in order, or shuffled when checked.
template <class F>
LANE_FN void in_any_order(int count, [[maybe_unused]] Scope scope, const F& f) {
#ifdef LANES_CHECKED
  const int64_t step = check_hooks::shuffling_step(count);
  for (int i = 1; i <= count; ++i) {
    begin(scope);
    f(static_cast<int>(i * step % count));
  }
#else
  for (int i = 0; i < count; ++i) f(i);
#endif
}

}  // namespace cellular::LANE_LAYER::checks
