// The little of CUDA's own API that the check uses, as an application would.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "runtime/arguments.h"

namespace cellular::testing {

inline void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw BackendError(cudaGetErrorString(status));
}

inline std::string device_name(int device) {
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, device));
  return text(properties.name, " (sm_", properties.major, properties.minor, ")");
}

/// It does not synchronise with the default stream, so work that strays onto that one shows.
class CallersStream {
 public:
  explicit CallersStream(int device) {
    require_success(cudaSetDevice(device));
    require_success(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  CallersStream(const CallersStream&) = delete;
  CallersStream& operator=(const CallersStream&) = delete;
  ~CallersStream() { cudaStreamDestroy(stream_); }

  void* handle() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace cellular::testing
