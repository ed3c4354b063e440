// Which context and stream an element uses, and when it may still change them.
#pragma once

#include "cellular/execution.h"
#include "common/gpu.h"
#include "common/locked.h"

namespace cellmat {

class Element;

class GpuSharing {
 public:
  explicit GpuSharing(const Element& owner) : owner_(owner) {}

  /// On any thread. Returns false unless it is a query for the context, and there is one.
  bool answer(GstQuery* query) const;
  /// On any thread, for a pool that upstream is offered. From then on the stream stays. It is empty
  /// unless the element has had a use for the GPU.
  Gpu gpu_for_input();

  // The rest is for the streaming thread.

  /// For the core object. Empty for the CPU, and if the device cannot be used.
  Gpu gpu_for_work(cellular::Backend backend, int device);
  /// Notes where that object runs: empty for the CPU.
  void work_on(Gpu gpu) { working_ = std::move(gpu); }
  /// For output in CUDA memory, on any backend. Until the stream has been used or offered, it gives
  /// way to that of downstream's pool, which may be null. Throws Failure if there is no GPU.
  Gpu gpu_for_output(GstBufferPool* downstream);
  /// Where the core object can use the buffer in place; else empty. The first time that frames go
  /// from one GPU context to another through the host, it posts a warning.
  Gpu gpu_for(GstBuffer* buffer);

  void release();

 private:
  struct Shared {
    Gpu gpu;
    bool is_settled = false;
  };

  Gpu find();

  const Element& owner_;
  Locked<Shared> shared_;
  int device_ = 0;
  bool has_looked_ = false;  ///< For that device.
  Gpu working_;
  bool has_warned_ = false;
};

}  // namespace cellmat
