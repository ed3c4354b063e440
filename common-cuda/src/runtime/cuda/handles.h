// Ownership of what the CUDA runtime hands out. The context must be current when one is destroyed.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

namespace cellular::cuda {

struct Destroy {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
  void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
  void operator()(char* pinned) const { cudaFreeHost(pinned); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

}  // namespace cellular::cuda
