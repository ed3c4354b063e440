// The little of CUDA's own API that the tests use, as an application would.
#pragma once

#include "runtime/cuda/context.h"
#include "runtime/cuda/status.h"

namespace cellular::testing {

/// A context that is not the primary one, as GStreamer's are. It is not left current.
class CallersContext {
 public:
  explicit CallersContext(int device) {
    require(driver<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(&context_, 0, device));
    CUcontext popped = nullptr;
    require(driver<CUresult(CUcontext*)>("cuCtxPopCurrent")(&popped));
  }
  CallersContext(const CallersContext&) = delete;
  CallersContext& operator=(const CallersContext&) = delete;
  ~CallersContext() { destroy_(context_); }

  CUcontext handle() const { return context_; }

 private:
  template <class Function>
  static Function* driver(const char* name) {
    constexpr unsigned kVersion = 11000;  // Later ones give cuCtxCreate more parameters.
    void* found = nullptr;
    cuda::check(
        cudaGetDriverEntryPointByVersion(name, &found, kVersion, cudaEnableDefault, nullptr),
        "find a function");
    return reinterpret_cast<Function*>(found);
  }

  static void require(CUresult result) {
    if (result != CUDA_SUCCESS) throw BackendError(text("the driver returned ", result));
  }

  CUresult (*destroy_)(CUcontext) = driver<CUresult(CUcontext)>("cuCtxDestroy");
  CUcontext context_ = nullptr;
};

/// A stream in a context of its own. It does not synchronise with the default stream, so work that
/// strays onto that one shows.
class CallersStream {
 public:
  explicit CallersStream(int device) : device_(device), context_(device) {
    const cuda::InContext scope(context());
    cuda::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  }
  CallersStream(const CallersStream&) = delete;
  CallersStream& operator=(const CallersStream&) = delete;
  ~CallersStream() {
    const cuda::InContext scope(context());
    cudaStreamDestroy(stream_);
  }

  CUcontext context() const { return context_.handle(); }
  cudaStream_t handle() const { return stream_; }
  Execution execution() const {
    return {.backend = Backend::cuda,
            .cuda_device = device_,
            .cuda_stream = stream_,
            .cuda_context = context()};
  }

 private:
  int device_;
  CallersContext context_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace cellular::testing
