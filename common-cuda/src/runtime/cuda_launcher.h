#pragma once

#include "runtime/kernel.h"

namespace cellular {

/// The second argument of every CUDA kernel. The first is the struct that was launched.
struct CudaLayout {
  Grid grid;
  /// For teams: each resident block has `team_bytes` of `memory`, which start with its arena.
  char* memory = nullptr;
  size_t team_bytes = 0;
  size_t arena_bytes = 0;

  bool operator==(const CudaLayout&) const = default;
};

/// A launch, in CUDA's terms.
struct CudaKernel {
  const void* function = nullptr;
  Grid blocks;
  Grid threads;
  size_t shared_bytes = 0;
  CudaLayout layout;

  bool operator==(const CudaKernel&) const = default;
};

/// What a kernel's CUDA form needs from the executor. It keeps CUDA's host API, and the checking of
/// its results, out of the kernels' translation units.
class CudaLauncher {
 public:
  virtual const Launch& launch() const = 0;
  /// The most shared memory that a block can have.
  virtual size_t shared_limit() const = 0;
  /// How many blocks of `function` the device can hold at once.
  virtual int resident_blocks(const void* function, int threads, size_t shared_bytes) = 0;
  /// Device memory for the teams of this launch.
  virtual char* team_memory(size_t bytes) = 0;
  virtual void start(const CudaKernel& kernel) = 0;

 protected:
  ~CudaLauncher() = default;
};

}  // namespace cellular
