// What the simulated runtime and driver share: contexts, memory, and the order of work.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>

// The form that GStreamer asks for. NOLINTNEXTLINE(readability-identifier-naming)
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device);
#pragma GCC visibility pop

#include <list>
#include <map>
#include <mutex>

#include "checked/checked_executor.h"
#include "runtime/kernel.h"
#include "simulated/gpu.h"

// CUDA's headers leave these opaque.
struct CUctx_st {  // NOLINT(readability-identifier-naming)
  int device;
  cellular::testing::CheckedExecutor executor{};
  std::map<const void*, size_t> shared_bytes{};  ///< What each function has been allowed.
};

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  enum class Kind { legacy, blocking, independent };
  CUcontext context;
  Kind kind;
  std::int64_t id;
};

namespace cellular::testing {

/// Aborts with `misuse` unless `condition` holds.
void insist(bool condition, const char* misuse);

class Machine : public SimulatedGpu {
 public:
  static constexpr int kMultiprocessors = 2;

  /// The machine, for one thread at a time.
  class Lock {
   public:
    Machine* operator->() const { return &instance(); }
    Machine& operator*() const { return instance(); }

   private:
    std::lock_guard<std::recursive_mutex> guard_{instance().mutex_};
  };

  /// Whether this call is the one to fail.
  bool fails() { return calls_to_a_failure > 0 && --calls_to_a_failure == 0; }
  /// Of a call in a context: the fault if there has been one, or `failure` if it `fails`.
  cudaError_t outcome(cudaError_t failure = cudaErrorUnknown);
  bool captures(CUstream stream) const;
  /// Whether a capture forbids this thread to allocate and free.
  bool is_allocation_unsafe() const;
  cudaError_t spoil_capture();
  /// From now on, a forked child must keep away.
  static void start();
  void reset();

  CUcontext create_context(int device);
  void destroy_context(CUcontext context);
  CUcontext primary_context(int device);
  /// The calling thread's. The last is current.
  static std::vector<CUcontext>& context_stack();
  /// The calling thread's.
  static CUstreamCaptureMode& capture_mode();
  /// With none current, the runtime takes GPU 0's primary context.
  CUcontext context();

  struct Block {
    size_t bytes;
    CUcontext owner;
    bool is_pinned;
  };
  /// Null if there is no room.
  void* allocate(size_t bytes, bool is_pinned);
  void free(void* memory);
  /// Null for pageable memory.
  const Block* block_of(const void* pointer, size_t bytes = 1) const;

  CUstream create_stream(bool is_blocking);
  void destroy_stream(CUstream stream);

  /// A place in a stream.
  struct Mark {
    CUstream_st stream;
    std::int64_t time;
  };
  Mark mark(CUstream stream);
  void enqueue(CUstream stream, std::function<void()> work);
  void enqueue_copy(CUstream stream, const Transfer& transfer);
  /// Runs the work before the mark, and only that which it depends on.
  void run_up_to(const Mark& mark);
  void wait_for(CUstream stream);
  void run_all_in(CUcontext context);

  cudaError_t fault = cudaSuccess;
  /// What each CUDA function stands for.
  std::map<const void*, Launch> kernels;

 private:
  struct Work {
    Mark place;
    std::function<void()> run;
  };

  Machine();
  static Machine& instance();

  std::recursive_mutex mutex_;
  std::map<int, CUcontext> primaries_;
  std::map<const char*, Block> blocks_;
  std::list<Work> queued_;
  std::int64_t clock_ = 0;
};

}  // namespace cellular::testing
