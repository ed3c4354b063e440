// What an Aggregator does when one input, or its segment, ends before the other.
#include "common/aggregator.h"

namespace cellmat {

void Aggregator::refuse_buffers_once_ended(GstPad* pad) {
  const auto probe = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    if (!static_cast<Aggregator*>(self)->has_ended_) return GST_PAD_PROBE_OK;
    gst_mini_object_unref(GST_MINI_OBJECT_CAST(GST_PAD_PROBE_INFO_DATA(info)));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, probe, this, nullptr);
}

// After GST_FLOW_EOS, GStreamer 1.28 leaves an input that goes on blocked for good, and with it
// every branch of its tee. So the inputs are told to stop, and are emptied until they have.
GstFlowReturn Aggregator::wind_down() {
  const Ref<GstAggregatorPad> side = side_pad();
  if (gst_aggregator_pad_is_eos(main_pad_) && (!side || gst_aggregator_pad_is_eos(side.get()))) {
    has_ended_ = false;
    return GST_FLOW_EOS;
  }
  if (!has_ended_.exchange(true)) stream_.outlet.end();
  gst_aggregator_pad_drop_buffer(main_pad_);
  consume_side();
  return GST_FLOW_OK;
}

// In a segment seek the shorter input is silent until the next seek, which the application makes
// only when both are done. GstAggregator would wait for it, unless it has a gap to show.
GstFlowReturn Aggregator::queue_segment_done(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const auto queue = aggregator_class().sink_event_pre_queue;
  const GstFlowReturn flow = queue(base(), pad, event.release());
  return flow == GST_FLOW_OK ? queue(base(), pad, Input::new_closing_gap()) : flow;
}

// A closing gap lasts while the other input plays the same seek. Returns whether it has consumed a
// buffer.
bool Aggregator::close_segments(const Arrival& main, std::optional<Arrival>& side) {
  const bool is_same_seek = stream_.main.seek_number() == stream_.side.seek_number();
  if (main.closes_segment) {
    if (side && is_same_seek && !side->closes_segment) {
      consume_side();
    } else {
      gst_aggregator_pad_drop_buffer(main_pad_);
    }
    return true;
  }
  if (!side || !side->closes_segment) return false;
  if (!is_same_seek) consume_side();
  side->time = main.time;
  side->duration = kForever;
  return !is_same_seek;
}

}  // namespace cellmat
