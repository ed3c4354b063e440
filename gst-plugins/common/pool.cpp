#include "common/pool.h"

#include <gst/video/video.h>

#include <algorithm>
#include <new>

#include "common/caps.h"
#include "common/failure.h"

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

}  // namespace

void decide_pool(GstQuery* query, GpuSharing& sharing) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  const BufferFormat format = BufferFormat::of(caps);
  const auto size = static_cast<guint>(format.size);
  const bool with_video_meta = format.video && has_video_meta(query);

  PoolOffer offer = first_offer(query);
  offer.size = format.video ? std::max(offer.size, size) : size;
  if (is_in_cuda_memory(caps)) {
    const Gpu gpu = sharing.gpu_for_output(offer.pool.get());
    offer = gpu_pool(std::move(offer), caps, gpu);
  } else if (!offer.pool || !configure(offer, caps, with_video_meta)) {
    offer = {adopt(format.video ? gst_video_buffer_pool_new() : gst_buffer_pool_new()), size};
    configure(offer, caps, with_video_meta);
  }

  remove_pools(query);
  add_offer(query, offer);
}

void remove_pools(GstQuery* query) {
  while (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_remove_nth_allocation_pool(query, 0);
  }
}

void propose_pool(GstQuery* query, GpuSharing& sharing) {
  if (!has_video_meta(query)) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  }
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (!caps || !is_in_cuda_memory(caps)) return;
  if (const Gpu gpu = sharing.gpu_for_input()) {
    add_offer(query, gpu_pool({nullptr, static_cast<guint>(video_info_of(caps).size)}, caps, gpu));
  }
}

bool ask_downstream(GstPad* source, GstQuery* query) {
  if (!gst_pad_peer_query(source, query)) return false;
  guint index = 0;
  if (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index)) {
    gst_query_remove_nth_allocation_meta(query, index);
  }
  return true;
}

Ref<GstBuffer> BytePool::acquire(gsize size) {
  if (!pool_ || size != size_) {
    release();
    PoolOffer offer{adopt(gst_buffer_pool_new()), static_cast<guint>(size)};
    configure(offer, nullptr, false);
    gst_buffer_pool_set_active(offer.pool.get(), TRUE);
    pool_ = std::move(offer.pool);
    size_ = size;
  }
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw std::bad_alloc();
  }
  return adopt(buffer);
}

void BytePool::release() {
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
  pool_.reset();
}

}  // namespace cellmat
