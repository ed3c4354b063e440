#include "runtime/cuda/status.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/cuda_executor.h"

namespace cellular::cuda {
namespace {

// After one of these, says CUDA's manual, "the process must be terminated and relaunched".
constexpr std::array kFaults{
    cudaErrorIllegalAddress,      cudaErrorLaunchTimeout,      cudaErrorAssert,
    cudaErrorHardwareStackError,  cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,
    cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,          cudaErrorLaunchFailure,
    cudaErrorMpsClientTerminated};

std::atomic<cudaError_t> fault{cudaSuccess};
bool is_forked = false;  // Written only while the child has one thread.

}  // namespace

void fail(cudaError_t status, std::string_view action) {
  cudaGetLastError();  // Else an application that shares this runtime would find it.
  const std::string failure = text("CUDA failed to ", action, ": ");
  if (std::find(kFaults.begin(), kFaults.end(), status) != kFaults.end()) {
    fault = status;
    throw BackendError(failure + why_ended());
  }
  if (status == cudaErrorMemoryAllocation) throw GpuIsFull(failure + cudaGetErrorString(status));
  throw BackendError(failure + cudaGetErrorString(status));
}

void watch_for_forks() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
}

std::string why_ended() {
  if (is_forked) return "this process was forked after CUDA had started, and cannot use it";
  if (fault == cudaSuccess) return {};
  return text("a kernel's fault has ended CUDA for this process (", cudaGetErrorString(fault), ')');
}

void forget_fault() { fault = cudaSuccess; }

}  // namespace cellular::cuda

bool cellular::is_cuda_left_in_parent() { return cuda::is_forked; }
