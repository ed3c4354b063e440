#include "common/frame_memory.h"

#include <algorithm>
#include <new>
#include <utility>

#include "common/element.h"
#include "common/neighbours.h"

namespace cellmat {
namespace {

struct PoolOffer {
  Ref<GstBufferPool> pool;
  guint size = 0;
  guint min_buffers = 0;
  guint max_buffers = 0;  // 0 for no limit.
};

PoolOffer first_offer(GstQuery* query) {
  PoolOffer offer;
  if (gst_query_get_n_allocation_pools(query) == 0) return offer;
  GstBufferPool* pool = nullptr;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, &offer.size, &offer.min_buffers,
                                      &offer.max_buffers);
  offer.pool.reset(pool);
  return offer;
}

bool has_video_meta(GstQuery* query) {
  return gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
}

bool configure(const PoolOffer& offer, GstCaps* caps, bool with_video_meta, const Gpu& gpu = {}) {
  GstStructure* config = gst_buffer_pool_get_config(offer.pool.get());
  gst_buffer_pool_config_set_params(config, caps, offer.size, offer.min_buffers, offer.max_buffers);
  if (with_video_meta) gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gpu) gpu.offer_stream(config);
  return gst_buffer_pool_set_config(offer.pool.get(), config);
}

// Configuring a pool of CUDA memory allocates a frame, to learn its size.
bool configure_on_gpu(PoolOffer& offer, GstCaps* caps, const Gpu& gpu) {
  if (!gpu.owns(offer.pool.get()) || !configure(offer, caps, true, gpu)) return false;
  GstStructure* config = gst_buffer_pool_get_config(offer.pool.get());
  gst_buffer_pool_config_get_params(config, nullptr, &offer.size, nullptr, nullptr);
  gst_structure_free(config);
  return true;
}

PoolOffer gpu_pool(PoolOffer offer, GstCaps* caps, const Gpu& gpu) {
  if (configure_on_gpu(offer, caps, gpu)) return offer;
  offer = {gpu.new_pool(), offer.size};
  if (configure_on_gpu(offer, caps, gpu)) return offer;
  throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                "GPU " + std::to_string(gpu.device()) + " has no room for a frame");
}

void add_offer(GstQuery* query, const PoolOffer& offer) {
  gst_query_add_allocation_pool(query, offer.pool.get(), offer.size, offer.min_buffers,
                                offer.max_buffers);
}

// A parser says these of compressed video. It is sure to be decoded to a format that the elements
// take only as 4:2:0 of up to 10 bits.
bool may_need_converting(const GstStructure* stream) {
  const auto differs = [&](const char* field, std::string_view usual) {
    const char* const value = gst_structure_get_string(stream, field);
    return value && value != usual;
  };
  constexpr guint kDeepest = 10;
  guint depth = 0;
  gst_structure_get_uint(stream, "bit-depth-luma", &depth);
  return differs("interlace-mode", "progressive") || differs("chroma-format", "4:2:0") ||
         depth > kDeepest;
}

// A decoder's query lists all that it could ever give, so the stream has to be looked at.
bool needs_no_converting(GstPad* pad) {
  bool is_usual = true;
  walk_from(pad, [&](GstPad* source) {
    if (belongs_to(source, "cudaupload")) return false;
    const Ref<GstCaps> caps = adopt(gst_pad_get_current_caps(source));
    is_usual = is_usual && !(caps && may_need_converting(gst_caps_get_structure(caps.get(), 0)));
    return is_usual;
  });
  return is_usual;
}

}  // namespace

void FrameMemory::choose_offered_memory(GstPad* pad, GstQuery* answered) const {
  const cellular::Backend backend = owner_.active_backend();
  GstCaps* answer = nullptr;
  gst_query_parse_caps_result(answered, &answer);
  const Ref<GstCaps> on_gpu = part_in_memory(answer, true);
  Ref<GstCaps> on_host = part_in_memory(answer, false);
  if (gst_caps_is_empty(on_gpu.get()) || gst_caps_is_empty(on_host.get())) return;

  if (backend == cellular::Backend::cuda && needs_no_converting(pad)) {
    // Even against the filter's order: cudaupload lists system memory first.
    gst_caps_append(on_gpu.get(), on_host.release());
    return gst_query_set_caps_result(answered, on_gpu.get());
  }
  if (has_cuda_driver()) {
    // A stopped element is asked only whether it can be linked.
    if (backend == cellular::Backend::automatic) return;
    if (gst_caps_is_empty(adopt(gst_pad_peer_query_caps(pad, on_host.get())).get())) return;
  }
  gst_query_set_caps_result(answered, on_host.get());
}

bool FrameMemory::decide_pool(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  const BufferFormat format = BufferFormat::of(caps);
  const auto size = static_cast<guint>(format.size);
  const bool with_video_meta = format.video && has_video_meta(query);

  PoolOffer offer = first_offer(query);
  offer.size = format.video ? std::max(offer.size, size) : size;
  if (is_in_cuda_memory(caps)) {
    const Gpu gpu = gpu_for_output(offer.pool.get());
    offer = gpu_pool(std::move(offer), caps, gpu);
  } else if (!offer.pool || !configure(offer, caps, with_video_meta)) {
    offer = {adopt(format.video ? gst_video_buffer_pool_new() : gst_buffer_pool_new()), size};
    configure(offer, caps, with_video_meta);
  }

  remove_pools(query);
  add_offer(query, offer);
  return true;
}

void remove_pools(GstQuery* query) {
  while (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_remove_nth_allocation_pool(query, 0);
  }
}

bool FrameMemory::propose_pool(GstQuery* query) {
  if (!has_video_meta(query)) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  }
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (!caps || !is_in_cuda_memory(caps)) return true;
  Gpu gpu;  // Empty unless the element has had a use for one.
  shared_.update([&](Shared& shared) {
    gpu = shared.gpu;
    shared.has_offered_stream = true;
  });
  if (gpu) {
    add_offer(query, gpu_pool({nullptr, static_cast<guint>(video_info_of(caps).size)}, caps, gpu));
  }
  return true;
}

bool ask_downstream(GstPad* source, GstQuery* query) {
  if (!gst_pad_peer_query(source, query)) return false;
  guint index = 0;
  if (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index)) {
    gst_query_remove_nth_allocation_meta(query, index);
  }
  return true;
}

Ref<GstBuffer> FrameMemory::acquire_bytes(const char* meta, gsize size) {
  auto& [pool, pool_size] = byte_pools_[meta];
  if (!pool || size != pool_size) {
    if (pool) gst_buffer_pool_set_active(pool.get(), FALSE);
    PoolOffer offer{adopt(gst_buffer_pool_new()), static_cast<guint>(size)};
    configure(offer, nullptr, false);
    gst_buffer_pool_set_active(offer.pool.get(), TRUE);
    pool = std::move(offer.pool);
    pool_size = size;
  }
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw std::bad_alloc();
  }
  return adopt(buffer);
}

bool FrameMemory::answer_context_query(GstQuery* query) const {
  return shared_.snapshot().gpu.answer(owner_.element(), query);
}

Gpu FrameMemory::find_gpu() {
  if (!std::exchange(has_looked_for_device_, true)) {
    const Gpu found = Gpu::find(owner_.element(), device_);
    shared_.set({found});
  }
  return shared_.snapshot().gpu;
}

Gpu FrameMemory::gpu_for_work(cellular::Backend backend, int device) {
  if (std::exchange(device_, device) != device) has_looked_for_device_ = false;
  return backend == cellular::Backend::cpu ? Gpu() : find_gpu();
}

// For output in CUDA memory, on any backend. Until the stream has been used or offered, it gives
// way to that of downstream's pool, which may be null.
Gpu FrameMemory::gpu_for_output(GstBufferPool* downstream) {
  Gpu gpu = find_gpu();
  if (!gpu) {
    const std::string obstacle = cellular::why_no_cuda(device_);
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
                  "downstream wants CUDA memory, but " +
                      (obstacle.empty() ? "GStreamer cannot make a CUDA context" : obstacle));
  }
  const bool has_worked = owner_.has_processed();
  shared_.update([&](Shared& shared) {
    if (!shared.has_offered_stream && !has_worked) {
      gpu = shared.gpu = gpu.with_stream_of(downstream);
    }
  });
  return gpu;
}

Gpu FrameMemory::gpu_for(GstBuffer* buffer) {
  if (working_.owns(buffer)) return working_;
  const bool is_detour =
      owner_.active_backend() == cellular::Backend::cuda && is_cuda_memory(buffer);
  if (is_detour && !std::exchange(has_warned_of_detour_, true)) {
    owner_.post(GST_MESSAGE_WARNING,
                {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                 "frames go through the host, because they are in another CUDA context; "
                 "give all elements one cuda-device-id, and one context"});
  }
  return {};
}

void FrameMemory::release() {
  shared_.set({});
  for (const auto& each : byte_pools_) gst_buffer_pool_set_active(each.second.first.get(), FALSE);
  byte_pools_.clear();
  has_looked_for_device_ = has_warned_of_detour_ = false;
}

}  // namespace cellmat
