#pragma once

#include <functional>

#include "cellular/error.h"

namespace cellular {

[[noreturn]] inline void stop() { throw Stopped("the call was stopped"); }

/// `should_stop` is an Execution's, and may be empty.
inline void stop_if(const std::function<bool()>& should_stop) {
  if (should_stop && should_stop()) stop();
}

}  // namespace cellular
