// Ownership of what the CUDA runtime hands out. The context must be current when one is destroyed.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "runtime/cuda_executor.h"

namespace cellular::cuda {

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
