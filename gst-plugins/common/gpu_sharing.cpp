#include "common/gpu_sharing.h"

#include <utility>

#include "common/element.h"

namespace cellmat {

bool GpuSharing::answer(GstQuery* query) const {
  return shared_.snapshot().gpu.answer(owner_.element(), query);
}

Gpu GpuSharing::gpu_for_input() {
  Gpu gpu;
  shared_.update([&](Shared& shared) {
    gpu = shared.gpu;
    shared.is_settled = true;
  });
  return gpu;
}

Gpu GpuSharing::find() {
  if (!std::exchange(has_looked_, true)) {
    const Gpu found = Gpu::find(owner_.element(), device_);
    shared_.update([&](Shared& shared) { shared = {found}; });
  }
  return shared_.snapshot().gpu;
}

Gpu GpuSharing::gpu_for_work(cellular::Backend backend, int device) {
  if (std::exchange(device_, device) != device) has_looked_ = false;
  return backend == cellular::Backend::cpu ? Gpu() : find();
}

Gpu GpuSharing::gpu_for_output(GstBufferPool* downstream) {
  Gpu gpu = find();
  if (!gpu) {
    const std::string obstacle = cellular::why_no_cuda(device_);
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
                  "downstream wants CUDA memory, but " +
                      (obstacle.empty() ? "GStreamer cannot make a CUDA context" : obstacle));
  }
  const bool has_worked = owner_.stats().processed > 0;
  shared_.update([&](Shared& shared) {
    if (!shared.is_settled && !has_worked) gpu = shared.gpu = gpu.joining(downstream);
  });
  return gpu;
}

Gpu GpuSharing::gpu_for(GstBuffer* buffer) {
  if (working_.owns(buffer)) return working_;
  const bool is_detour =
      owner_.active_backend() == cellular::Backend::cuda && is_cuda_memory(buffer);
  if (is_detour && !std::exchange(has_warned_, true)) {
    owner_.post_warning({GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                         "frames go through the host, because they are in another CUDA context; "
                         "give all elements one cuda-device-id, and one context"});
  }
  return {};
}

void GpuSharing::release() {
  shared_.update([](Shared& shared) { shared = {}; });
  working_ = {};
  has_looked_ = has_warned_ = false;
}

}  // namespace cellmat
