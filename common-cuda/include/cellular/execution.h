// Where the work runs. Results are the same bits on every backend, processor and thread count.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cellular/export.h"

namespace cellular {

enum class Backend {
  /// CUDA if a small job of the capability has given the CPU's bits on the device, else the CPU.
  automatic,
  cpu,
  cuda,  ///< Throws BackendError, with the reason, if the device cannot be used.
};

/// "auto", "cpu" or "cuda".
CELLULAR_API std::string_view name_of(Backend backend);

/// Lets an application lend its own threads: calls `task(0)` to `task(count - 1)`, in any order
/// and on any threads, and returns when all are done. Tasks never wait for one another.
using ParallelFor = std::function<void(int count, const std::function<void(int)>& task)>;

enum class LogLevel { info, warning };

/// Is told why `Backend::automatic` chose the CPU. It is a warning if the machine has NVIDIA's
/// driver.
using Log = std::function<void(LogLevel level, const std::string& message)>;

inline constexpr int kMaxThreads = 1024;

/// Fixed for the life of the object that is given it.
struct Execution {
  Backend backend = Backend::automatic;

  /// CPU threads at most; 0 means one for each core. All objects share one pool. A child that
  /// is forked after its first use works on one thread.
  int threads = 0;
  /// Replaces that pool.
  ParallelFor parallel_for = nullptr;

  int cuda_device = 0;
  /// A cudaStream_t to queue the work on; by default each object makes its own. With the caller's
  /// stream, a call whose views are all on the device may return before the work is done. Host
  /// views are read at once, in no stream's order, even if they are pinned.
  void* cuda_stream = nullptr;
  /// A CUcontext on that device. By default it is the one that is current when the object is made,
  /// if that is on the device, or else the device's primary context. Calls may then come from any
  /// thread, and leave its current context alone. The context and the stream must outlive the
  /// object.
  void* cuda_context = nullptr;
  Log log = nullptr;

  /// Is asked many times a second during a call, perhaps from several threads at once. If it
  /// returns true, the call throws Stopped.
  std::function<bool()> should_stop = nullptr;

  /// For callers whose stream changes from call to call. It is asked at the start of each, on the
  /// caller's thread. If it returns a cudaStream_t, the work comes after what that stream has been
  /// given and before what it is given next, and the call need not wait for it. The default stream
  /// is cudaStreamLegacy.
  std::function<void*()> cuda_stream_of_call = nullptr;
};

/// Why CUDA device `device` cannot be used, or an empty string if it can.
CELLULAR_API std::string why_no_cuda(int device = 0);

/// Zeroed memory on the GPU of `execution`, for a caller that does not use CUDA itself. Freeing it
/// waits for all work on that GPU. Throws BackendError.
CELLULAR_API std::shared_ptr<void> allocate_on_gpu(std::size_t bytes, Execution execution = {});

struct CpuDevice {
  std::string_view simd;  ///< "avx512", "avx2", "sse4", "neon" or "plain".
  int threads;            ///< Of the shared pool.
};

CELLULAR_API CpuDevice cpu_device();

struct CudaDevice {
  int id;  ///< For `Execution::cuda_device`.
  std::string name;
  int architecture;  ///< 90 for sm_90.
  int multiprocessors;
  std::int64_t memory_bytes;
  std::string obstacle;  ///< As why_no_cuda gives it.
};

/// The GPUs that the driver shows. If there are none, why_no_cuda says why.
CELLULAR_API std::vector<CudaDevice> cuda_devices();

}  // namespace cellular
