// What an Aggregator does when one input, or its segment, ends before the other.
#include "common/aggregator.h"

namespace cellmat {
namespace {

constexpr const char* kClosingField = "cellmat-closing";

}  // namespace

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
// only when the main one is done. GstAggregator would wait for it, unless it has a gap to show.
Ref<GstEvent> Aggregator::as_closing_gap(Ref<GstEvent> segment_done) {
  Ref<GstEvent> gap = adopt(gst_event_new_gap(0, GST_CLOCK_TIME_NONE));
  gst_event_set_seqnum(gap.get(), gst_event_get_seqnum(segment_done.get()));
  gst_structure_set(gst_event_writable_structure(gap.get()), kClosingField, G_TYPE_BOOLEAN, TRUE,
                    nullptr);
  return gap;
}

void Aggregator::note_closing_gap(GstEvent* gap) {
  stream_.side_closes.reset();
  if (gst_structure_has_field(gst_event_get_structure(gap), kClosingField)) {
    stream_.side_closes = gst_event_get_seqnum(gap);
  }
}

// It lasts while the main input plays the same seek. Returns false if that is over.
bool Aggregator::stretch_closing_gap(const Arrival& main, Arrival& side) {
  if (!side.is_gap() || !stream_.side_closes) return true;
  side.time = main.time;
  side.duration = kForever;
  return stream_.side_closes == stream_.main.seek_number();
}

}  // namespace cellmat
