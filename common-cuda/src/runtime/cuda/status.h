#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "runtime/arguments.h"

namespace cellular::cuda {

/// Throws BackendError, and remembers a fault. `action` follows "failed to".
[[noreturn]] void fail(cudaError_t status, std::string_view action);

/// Fails unless a call of the runtime has succeeded.
inline void check(cudaError_t status, std::string_view action) {
  if (status != cudaSuccess) fail(status, action);
}

/// Before the first call that starts the driver.
void watch_for_forks();

/// Why this process can use CUDA no more, after a fork or a kernel's fault; or an empty string.
std::string why_ended();

/// For a simulated GPU, which can be exchanged for another.
void forget_fault();

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

}  // namespace cellular::cuda
