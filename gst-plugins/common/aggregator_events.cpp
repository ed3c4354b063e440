// What an Aggregator does with events. Downstream follows the main input alone.
#include <utility>

#include "common/aggregator.h"

namespace cellmat {

bool Aggregator::sink_event(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_START) return start_flush(pad, std::move(event));
  // Only queued events come here on the streaming thread.
  if (gst_event_type_get_flags(type) & GST_EVENT_TYPE_SERIALIZED && type != GST_EVENT_FLUSH_STOP) {
    return serialized_event(pad, std::move(event));
  }
  return aggregator_class().sink_event(base(), pad, event.release());
}

bool Aggregator::serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const bool is_main = pad == main_pad_;
  const bool has_new_caps = (is_main ? stream_.main : stream_.side).observe(event.get());
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS:
      if (has_new_caps && (is_main || side_role_ == SideRole::equal)) stream_.follows = false;
      if (is_main) reshape();
      update_latency();
      return true;
    case GST_EVENT_SEGMENT:
      if (is_main) {
        stream_.outlet.start_segment(event.get());
      } else if (std::exchange(stream_.side_was_flushed, false)) {
        side_restarted();
      }
      break;
    case GST_EVENT_EOS:
      // GstAggregator would wait to hear from the other input, which may be idle for ever.
      if (is_main) stream_.outlet.push(adopt(gst_event_ref(event.get())));
      break;
    case GST_EVENT_STREAM_START:
      if (is_main) {
        stream_.follows = false;
        warn_if_side_is_unlinked();
      }
      break;
    case GST_EVENT_GAP: break;
    default:
      if (is_main) stream_.outlet.push(std::move(event));
      return true;
  }
  return aggregator_class().sink_event(base(), pad, event.release());
}

// Not an error: an application may link the pad when its decoder is ready.
void Aggregator::warn_if_side_is_unlinked() const {
  const Ref<GstAggregatorPad> side = side_pad();
  if (!side || gst_pad_is_linked(GST_PAD(side.get()))) return;
  post_warning({GST_CORE_ERROR, GST_CORE_ERROR_PAD,
                std::string("waiting for ") + side_name_ + ", which is not linked"});
}

bool Aggregator::source_event(Ref<GstEvent> event) {
  const Ref<GstAggregatorPad> side = side_pad();
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_SEEK:
      return seeker_.seek({GST_PAD(main_pad_), GST_PAD(side.get())}, std::move(event));
    case GST_EVENT_QOS:
      event = qos().observe(std::move(event));
      // Two branches that dropped frames on their own would leave few pairs.
      if (side && side_role_ == SideRole::equal) return true;
      break;
    case GST_EVENT_NAVIGATION: return gst_pad_push_event(GST_PAD(main_pad_), event.release());
    default: break;
  }
  return aggregator_class().src_event(base(), event.release());
}

bool Aggregator::start_flush(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const Ref<GstAggregatorPad> side = side_pad();
  GstPad* other = seeker_.flush_started({GST_PAD(main_pad_), GST_PAD(side.get())}, GST_PAD(pad),
                                        gst_event_get_seqnum(event.get()));
  if (other) {
    aggregator_class().sink_event(base(), GST_AGGREGATOR_PAD(other), gst_event_ref(event.get()));
  }
  return aggregator_class().sink_event(base(), pad, event.release());
}

// Both inputs have flushed, and the streaming thread is stopped.
void Aggregator::flushed() {
  stream_.outlet.flushed();
  stream_.follows = stream_.has_side_come = stream_.is_side_stalled = false;
  stream_.side_was_flushed = true;
  has_ended_ = false;
  stream_.waiting_since = GST_CLOCK_TIME_NONE;
  forget_times();
  // The flush may have swallowed a caps event on either side, and nobody would send it again.
  const auto recall_caps = [](GstAggregatorPad* pad, Input& input) {
    if (!pad) return;
    const Ref<GstEvent> caps = adopt(gst_pad_get_sticky_event(GST_PAD(pad), GST_EVENT_CAPS, 0));
    if (caps) input.observe(caps.get());
  };
  recall_caps(main_pad_, stream_.main);
  recall_caps(side_pad().get(), stream_.side);
  reshape();
}

}  // namespace cellmat
