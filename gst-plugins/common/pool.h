// Buffer pools, and the allocation queries that choose them.
#pragma once

#include <gst/gst.h>

#include "common/gpu_sharing.h"
#include "common/ref.h"

namespace cellmat {

/// Leaves a configured pool first in an allocation query that downstream has answered: downstream's
/// own if it will take the configuration, so that a sink need not copy.
void decide_pool(GstQuery* query, GpuSharing& sharing);

void remove_pools(GstQuery* query);

/// Tells upstream that any strides and plane offsets will do. For CUDA memory it also offers a
/// pool, through which upstream can share the stream.
void propose_pool(GstQuery* query, GpuSharing& sharing);

/// Answers upstream for an element that passes its frames on through `source`: downstream chooses,
/// but may not ask for a crop meta, which the element would not follow.
bool ask_downstream(GstPad* source, GstQuery* query);

/// Plain buffers, which are used again while their size stays the same.
class BytePool {
 public:
  BytePool() = default;
  BytePool(const BytePool&) = delete;
  BytePool& operator=(const BytePool&) = delete;
  ~BytePool() { release(); }

  Ref<GstBuffer> acquire(gsize size);
  /// Buffers that are still in use are freed when they come back.
  void release();

 private:
  Ref<GstBufferPool> pool_;
  gsize size_ = 0;
};

}  // namespace cellmat
