#pragma once

#include "runtime/kernel.h"

namespace cellular::testing {

/// How a GPU with so much shared memory for a block, and room for any number of blocks, would be
/// asked to run a launch.
inline CudaKernel cuda_kernel_of(const Launch& launch, size_t shared_limit,
                                 int multiprocessors = 1) {
  struct Probe final : CudaLauncher {
    Probe(const Launch& given, size_t limit, int count)
        : probed(given), shared(limit), processors(count) {}
    int multiprocessors() const override { return processors; }
    const Launch& launch() const override { return probed; }
    size_t shared_limit() const override { return shared; }
    int resident_blocks(const void* /*function*/, int /*threads*/, size_t /*bytes*/) override {
      return INT32_MAX;
    }
    char* team_memory(size_t /*bytes*/) override { return nullptr; }
    void start(const CudaKernel& kernel) override { found = kernel; }

    const Launch& probed;
    size_t shared;
    int processors;
    CudaKernel found;
  } probe(launch, shared_limit, multiprocessors);
  launch.cuda(probe);
  return probe.found;
}

}  // namespace cellular::testing
