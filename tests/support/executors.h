#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/executor.h"

namespace cellular::testing {

struct NamedExecutor {
  std::string name;
  std::shared_ptr<Executor> executor;
};

/// The fastest lane layer, on one thread.
std::shared_ptr<Executor> host_executor();

/// Each lane layer that this processor can run, on one thread, and the checked executor.
std::vector<NamedExecutor> every_lane_layer();

/// Those, and the fastest layer on 2 threads of the shared pool and 7 of the caller's.
std::vector<NamedExecutor> every_executor();

}  // namespace cellular::testing
