// Holds a GPU against the CPU.
#pragma once

#include "cellular/execution.h"

namespace cellular {

struct GpuCheck {
  std::string capability;
  std::string fault;  ///< Empty if the GPU gave the CPU's bits.
  /// For a call with host memory, so the GPU's includes its copies. That is 0 if it failed before.
  double cpu_milliseconds;
  double gpu_milliseconds;
};

/// Runs each capability on generated grey frames of this size, on the CPU and on the GPU of
/// `execution`, and reports each as it ends. Throws BackendError if there is no such GPU.
CELLULAR_API void check_gpu(Execution execution, int width, int height,
                            const std::function<void(const GpuCheck&)>& report);

}  // namespace cellular
