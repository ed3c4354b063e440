#include "common/pool.h"

#include <gst/video/video.h>

#include <algorithm>

#include "common/caps.h"
#include "common/ref.h"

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

bool configure(const PoolOffer& offer, GstCaps* caps, bool with_video_meta) {
  GstStructure* config = gst_buffer_pool_get_config(offer.pool.get());
  gst_buffer_pool_config_set_params(config, caps, offer.size, offer.min_buffers, offer.max_buffers);
  if (with_video_meta) gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config(offer.pool.get(), config);
}

}  // namespace

void decide_pool(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  const BufferFormat format = BufferFormat::of(caps);
  const auto size = static_cast<guint>(format.size);
  const bool with_video_meta = format.video && has_video_meta(query);

  PoolOffer offer = first_offer(query);
  offer.size = format.video ? std::max(offer.size, size) : size;
  if (!offer.pool || !configure(offer, caps, with_video_meta)) {
    offer = {adopt(format.video ? gst_video_buffer_pool_new() : gst_buffer_pool_new()), size};
    configure(offer, caps, with_video_meta);
  }

  while (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_remove_nth_allocation_pool(query, 0);
  }
  gst_query_add_allocation_pool(query, offer.pool.get(), offer.size, offer.min_buffers,
                                offer.max_buffers);
}

void accept_video_meta(GstQuery* query) {
  if (!has_video_meta(query))
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
}

}  // namespace cellmat
