#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "runtime/arguments.h"

namespace cellular::cuda {

/// Throws BackendError unless a call of the runtime has succeeded. `action` follows "failed to".
inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else an application that shares this runtime would find it.
  throw BackendError(text("CUDA failed to ", action, ": ", cudaGetErrorString(status)));
}

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

}  // namespace cellular::cuda
