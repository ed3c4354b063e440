// Every Gpu is empty. The core still finds a GPU by itself, and copies the frames to it.
#include "common/gpu.h"

namespace cellmat {

bool has_cuda_memory() { return false; }
bool has_cuda_driver() { return false; }
bool is_cuda_memory(GstBuffer* /*buffer*/) { return false; }

Gpu Gpu::find(GstElement* /*element*/, int /*device*/) { return {}; }
int Gpu::device() const { return 0; }
Gpu Gpu::with_stream_of(GstBufferPool* /*pool*/) const { return {}; }
Ref<GstBufferPool> Gpu::new_pool() const { return nullptr; }
void* Gpu::context_handle() const { return nullptr; }
void* Gpu::stream_handle() const { return nullptr; }
bool Gpu::answer(GstElement* /*element*/, GstQuery* /*query*/) const { return false; }
bool Gpu::owns(GstBuffer* /*buffer*/) const { return false; }
bool Gpu::owns(GstBufferPool* /*pool*/) const { return false; }
void Gpu::offer_stream(GstStructure* /*config*/) const {}
void Gpu::wait_before_mapping(GstBuffer* /*buffer*/, GstMapFlags /*access*/) const {}
void Gpu::wait_before_unmapping(GstBuffer* /*buffer*/) const noexcept {}

}  // namespace cellmat
