#include "common/outlet.h"

#include <utility>

#include "common/failure.h"

namespace cellmat {

void Outlet::start_segment(GstEvent* segment) {
  const GstSegment* values = nullptr;
  gst_event_parse_segment(segment, &values);
  gst_aggregator_update_segment(base_, values);
  segment_.reset(gst_event_ref(segment));
  is_segment_pending_ = true;
}

void Outlet::push_waiting_events() {
  if (segment_ && std::exchange(is_segment_pending_, false)) {
    gst_pad_push_event(base_->srcpad, gst_event_ref(segment_.get()));
  }
  for (Ref<GstEvent>& event : std::exchange(waiting_, {})) {
    gst_pad_push_event(base_->srcpad, event.release());
  }
}

void Outlet::push(Ref<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (gst_pad_has_current_caps(base_->srcpad)) {
    push_waiting_events();
  } else if (type == GST_EVENT_GAP || type == GST_EVENT_EOS) {
    return;
  } else if (gst_event_type_get_flags(type) & GST_EVENT_TYPE_STICKY) {
    waiting_.push_back(std::move(event));
    return;
  }
  gst_pad_push_event(base_->srcpad, event.release());
}

void Outlet::end() {
  Ref<GstEvent> eos = adopt(gst_event_new_eos());
  if (segment_) gst_event_set_seqnum(eos.get(), gst_event_get_seqnum(segment_.get()));
  push(std::move(eos));
}

GstFlowReturn Outlet::acquire(Ref<GstBuffer>& buffer) const {
  const Ref<GstBufferPool> pool = adopt(gst_aggregator_get_buffer_pool(base_));
  if (!pool || !gst_buffer_pool_set_active(pool.get(), TRUE)) {
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, "cannot allocate output buffers");
  }
  GstBuffer* acquired = nullptr;
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool.get(), &acquired, nullptr);
  buffer.reset(acquired);
  return flow;
}

GstFlowReturn Outlet::push(Ref<GstBuffer> buffer) {
  if (!waiting_.empty()) push_waiting_events();
  is_segment_pending_ = false;
  const GstFlowReturn flow = gst_aggregator_finish_buffer(base_, buffer.release());
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, "downstream refused the output caps");
  }
  return flow;
}

}  // namespace cellmat
