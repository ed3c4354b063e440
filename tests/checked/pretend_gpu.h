// A CUDA backend for the tests of the faces, which the checked executor plays.
#pragma once

#include "checked/checked_executor.h"

namespace cellular::testing {

struct PretendGpu {
  static constexpr int kDevices = 2;

  /// Its memory is the devices'.
  std::shared_ptr<Executor> executor = std::make_shared<CheckedExecutor>();
  /// What each object that runs on it was made with.
  std::vector<Execution> requests;
};

PretendGpu& pretend_gpu();

}  // namespace cellular::testing
