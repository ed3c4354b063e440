// Calls of the CUDA runtime: their failures, and the handles that they give.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <string_view>

#include "runtime/arguments.h"
#include "runtime/cuda_executor.h"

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

// Ownership of what the CUDA runtime hands out. The context must be current when one is destroyed.

struct Destroy {
  template <class T>
  void operator()(T* handle) const {
    if (!is_cuda_left_in_parent()) destroy(handle);
  }

  static void destroy(cudaStream_t stream) { cudaStreamDestroy(stream); }
  static void destroy(cudaEvent_t event) { cudaEventDestroy(event); }
  static void destroy(cudaGraph_t graph) { cudaGraphDestroy(graph); }
  static void destroy(cudaGraphExec_t graph) { cudaGraphExecDestroy(graph); }
  static void destroy(char* pinned) { cudaFreeHost(pinned); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

}  // namespace cellular::cuda
