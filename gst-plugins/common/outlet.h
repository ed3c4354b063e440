// The source pad of an aggregator: events in their order, and buffers from its pool.
#pragma once

#include <gst/base/gstaggregator.h>

#include <vector>

#include "common/ref.h"

namespace cellmat {

/// GstAggregator sends a segment only ahead of a buffer, and drops tags. Used on the streaming
/// thread.
class Outlet {
 public:
  Outlet() = default;
  explicit Outlet(GstAggregator* base) : base_(base) {}

  void start_segment(GstEvent* segment);
  /// Downstream has forgotten the segment.
  void flushed() { is_segment_pending_ = true; }

  /// Sends a serialized event, after the segment. Before there are caps, a sticky one waits for
  /// them, and a gap or an EOS is left to GstAggregator.
  void push(Ref<GstEvent> event);
  /// Pushes an EOS of its own.
  void end();

  /// Sets `buffer` if the result is OK.
  GstFlowReturn acquire(Ref<GstBuffer>& buffer) const;
  GstFlowReturn push(Ref<GstBuffer> buffer);

 private:
  void push_waiting_events();

  GstAggregator* base_ = nullptr;
  Ref<GstEvent> segment_;
  bool is_segment_pending_ = false;
  std::vector<Ref<GstEvent>> waiting_;
};

}  // namespace cellmat
