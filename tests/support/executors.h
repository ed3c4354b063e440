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

/// The same on real threads of the caller's, however few cores there are.
std::shared_ptr<Executor> executor_on_threads(int count);

/// On one thread. Its memory starts as noise.
std::shared_ptr<Executor> poisoned_executor(Simd simd, unsigned seed = 1);

/// Each lane layer that this processor can run, on one thread, and the checked executor.
std::vector<NamedExecutor> every_lane_layer();

/// Those, and the fastest layer on 2 threads of the shared pool and 7 of the caller's.
std::vector<NamedExecutor> every_executor();

}  // namespace cellular::testing
