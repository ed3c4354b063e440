#include "common/gpu.h"

#include <dlfcn.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "cellular/execution.h"

namespace cellmat {
namespace {

static_assert(Gpu::kMapFlag == GST_MAP_CUDA);

// GstCudaStream, which the headers of GStreamer 1.22 lack.
struct Stream;

// Its functions, which came with 1.24. They are looked up because a plugin that was built against
// 1.22 is also loaded by later versions, whose elements leave work pending in their streams.
struct StreamFunctions {
  // Converts to any function, or to null.
  struct Symbol {
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
    }
    const char* name;
  };

  Stream* (*make)(GstCudaContext*) = Symbol{"gst_cuda_stream_new"};
  void (*unref)(Stream*) = Symbol{"gst_cuda_stream_unref"};
  CUstream (*handle_of)(Stream*) = Symbol{"gst_cuda_stream_get_handle"};
  Stream* (*of_config)(GstStructure*) = Symbol{"gst_buffer_pool_config_get_cuda_stream"};
  void (*configure)(GstStructure*, Stream*) = Symbol{"gst_buffer_pool_config_set_cuda_stream"};
  Stream* (*of_memory)(GstCudaMemory*) = Symbol{"gst_cuda_memory_get_stream"};
  void (*wait_for_writer)(GstCudaMemory*) = Symbol{"gst_cuda_memory_sync"};
};

const StreamFunctions& streams() {
  static const StreamFunctions functions;
  return functions;
}

// Without them each element has finished with a buffer before it lets go, as the core does.
bool has_streams() { return streams().make != nullptr; }

struct DropStream {
  void operator()(Stream* owned) const { streams().unref(owned); }
};
using OwnedStream = std::unique_ptr<Stream, DropStream>;

// The one that has been set on the element, if it is on this device.
Ref<GstCudaContext> given_context(GstElement* element, int device) {
  const Ref<GstContext> given = adopt(gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE));
  GstCudaContext* context = nullptr;
  gst_cuda_handle_set_context(element, given.get(), device, &context);
  return adopt(context);
}

// In GStreamer's order. gst_cuda_ensure_element_context would need a lock to be held while
// neighbours are asked, which may be asking too.
Ref<GstCudaContext> find_context(GstElement* element, int device) {
  struct Search {
    int device;
    Ref<GstCudaContext> found;
  } search{device, given_context(element, device)};
  const auto ask_peer = [](GstElement* self, GstPad* pad, gpointer data) {
    auto& [wanted, found] = *static_cast<Search*>(data);
    const Ref<GstQuery> query = adopt(gst_query_new_context(GST_CUDA_CONTEXT_TYPE));
    GstContext* answer = nullptr;
    if (gst_pad_peer_query(pad, query.get())) gst_query_parse_context(query.get(), &answer);
    if (answer) gst_element_set_context(self, answer);
    found = given_context(self, wanted);
    return gboolean{found == nullptr};
  };
  if (!search.found) gst_element_foreach_src_pad(element, ask_peer, &search);
  if (!search.found) gst_element_foreach_sink_pad(element, ask_peer, &search);
  if (search.found) return std::move(search.found);

  gst_element_post_message(
      element, gst_message_new_need_context(GST_OBJECT(element), GST_CUDA_CONTEXT_TYPE));
  if (Ref<GstCudaContext> given = given_context(element, device)) return given;

  Ref<GstCudaContext> made = adopt(gst_cuda_context_new(device));
  if (!made) return nullptr;
  GstContext* announcement = gst_context_new_cuda_context(made.get());
  gst_element_set_context(element, announcement);
  gst_element_post_message(element,
                           gst_message_new_have_context(GST_OBJECT(element), announcement));
  return made;
}

GstCudaMemory* cuda_memory_of(GstBuffer* buffer) {
  GstMemory* memory =
      gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : nullptr;
}

}  // namespace

struct Gpu::ContextAndStream {
  Ref<GstCudaContext> context;
  int device;
  OwnedStream stream{has_streams() ? streams().make(context.get()) : nullptr};

  // A stream that has failed fails the next frame, which can say so.
  void wait_for(Stream* busy) const {
    if (!gst_cuda_context_push(context.get())) return;
    CuStreamSynchronize(streams().handle_of(busy));
    gst_cuda_context_pop(nullptr);
  }
};

bool has_cuda_memory() { return true; }

bool has_cuda_driver() {
  static const bool is_loaded = [] {
    if (!gst_cuda_load_library()) return false;
    gst_cuda_memory_init_once();
    return true;
  }();
  return is_loaded;
}

bool is_cuda_memory(GstBuffer* buffer) { return cuda_memory_of(buffer) != nullptr; }

Gpu Gpu::find(GstElement* element, int device) {
  if (!cellular::why_no_cuda(device).empty() || !has_cuda_driver()) return {};
  Ref<GstCudaContext> context = find_context(element, device);
  return context
             ? Gpu(std::make_shared<ContextAndStream>(ContextAndStream{std::move(context), device}))
             : Gpu();
}

int Gpu::device() const { return shared_->device; }

void* Gpu::context_handle() const {
  return shared_ ? gst_cuda_context_get_handle(shared_->context.get()) : nullptr;
}

bool Gpu::answer(GstElement* element, GstQuery* query) const {
  return shared_ && GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
         gst_cuda_handle_context_query(element, query, shared_->context.get());
}

bool Gpu::owns(GstBuffer* buffer) const {
  const GstCudaMemory* memory = shared_ ? cuda_memory_of(buffer) : nullptr;
  return memory && memory->context == shared_->context.get();
}

bool Gpu::owns(GstBufferPool* pool) const {
  return shared_ && GST_IS_CUDA_BUFFER_POOL(pool) &&
         GST_CUDA_BUFFER_POOL_CAST(pool)->context == shared_->context.get();
}

Ref<GstBufferPool> Gpu::new_pool() const {
  return adopt(gst_cuda_buffer_pool_new(shared_->context.get()));
}

Gpu Gpu::with_stream_of(GstBufferPool* pool) const {
  if (!has_streams() || !owns(pool)) return *this;
  GstStructure* config = gst_buffer_pool_get_config(pool);
  OwnedStream theirs(streams().of_config(config));
  gst_structure_free(config);
  if (!theirs || theirs == shared_->stream) return *this;
  auto* context = static_cast<GstCudaContext*>(gst_object_ref(shared_->context.get()));
  return Gpu(std::make_shared<ContextAndStream>(
      ContextAndStream{adopt(context), shared_->device, std::move(theirs)}));
}

void* Gpu::stream_handle() const {
  return shared_ && shared_->stream ? streams().handle_of(shared_->stream.get()) : nullptr;
}

void Gpu::offer_stream(GstStructure* config) const {
  if (!shared_->stream || OwnedStream(streams().of_config(config))) return;
  streams().configure(config, shared_->stream.get());
}

// A memory's flags say whether it is still being written, but not whether it is being read.
void Gpu::wait_before_mapping(GstBuffer* buffer, GstMapFlags access) const {
  if (!has_streams()) return;
  GstCudaMemory* memory = cuda_memory_of(buffer);
  Stream* theirs = streams().of_memory(memory);
  // An upload reads the memory's host side, which its pool may give out again at any time.
  if (GST_MEMORY_FLAG_IS_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD)) {
    GstMapInfo map;
    if (gst_buffer_map(buffer, &map, static_cast<GstMapFlags>(int{GST_MAP_READ} | kMapFlag))) {
      gst_buffer_unmap(buffer, &map);
    }
    return shared_->wait_for(theirs);
  }
  if (theirs == shared_->stream.get()) return;
  access == GST_MAP_READ ? streams().wait_for_writer(memory) : shared_->wait_for(theirs);
}

void Gpu::wait_before_unmapping(GstBuffer* buffer) const noexcept {
  if (!has_streams() || streams().of_memory(cuda_memory_of(buffer)) == shared_->stream.get()) {
    return;
  }
  shared_->wait_for(shared_->stream.get());
}

}  // namespace cellmat
