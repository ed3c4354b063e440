#include "common/aggregator.h"

#include <utility>

#include "common/caps.h"
#include "common/pool.h"

namespace cellmat {
namespace {

Aggregator& self_of(GstAggregator* base) { return Element::of<Aggregator>(base); }

const GstAggregatorClass& parent_class() {
  return *static_cast<GstAggregatorClass*>(g_type_class_peek(GST_TYPE_AGGREGATOR));
}

bool answer_caps_query(GstQuery* query, Ref<GstCaps> caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_set_caps_result(query, filtered(std::move(caps), filter).get());
  return true;
}

}  // namespace

// GstAggregator's virtual functions.
struct AggregatorFunctions {
  static gboolean start(GstAggregator* base) { return self_of(base).start(); }

  static gboolean stop(GstAggregator* base) {
    self_of(base).stream_ = {};
    return self_of(base).stop();
  }

  static GstFlowReturn flush(GstAggregator* base) {
    self_of(base).stream_.segment_is_pending = true;
    self_of(base).stream_.side_was_flushed = true;
    // The flush may have swallowed the caps event, and GstAggregator would not send it again.
    gst_pad_mark_reconfigure(base->srcpad);
    return GST_FLOW_OK;
  }

  static GstAggregatorPad* create_new_pad(GstAggregator* base, GstPadTemplate* pad_template,
                                          const gchar* /*name*/, const GstCaps* /*caps*/) {
    return self_of(base).side_pad() ? nullptr : self_of(base).make_pad(pad_template);
  }

  static gboolean sink_event(GstAggregator* base, GstAggregatorPad* pad, GstEvent* event) {
    return self_of(base).guard(false, [&] { return self_of(base).sink_event(pad, adopt(event)); });
  }

  static gboolean src_event(GstAggregator* base, GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK) return self_of(base).seek(adopt(event));
    return parent_class().src_event(base, event);
  }

  static gboolean sink_query(GstAggregator* base, GstAggregatorPad* pad, GstQuery* query) {
    const Aggregator& self = self_of(base);
    const bool has_output_size =
        pad == self.main_pad_ || self.side_role_ == Aggregator::SideRole::equal;
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && has_output_size) {
      return self.guard(false, [&] {
        const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(base->srcpad, nullptr));
        return answer_caps_query(query, with_geometry_of(wanted.get(), input_caps()));
      });
    }
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
      accept_video_meta(query);
      return TRUE;
    }
    return parent_class().sink_query(base, pad, query);
  }

  static gboolean src_query(GstAggregator* base, GstQuery* query) {
    const Aggregator& self = self_of(base);
    switch (GST_QUERY_TYPE(query)) {
      case GST_QUERY_CAPS:
        return self.guard(false, [&] {
          return answer_caps_query(query,
                                   adopt(gst_caps_from_string(self.output_formats().c_str())));
        });
      case GST_QUERY_DURATION:
      case GST_QUERY_POSITION:
      case GST_QUERY_SEEKING: return gst_pad_peer_query(GST_PAD(self.main_pad_), query);
      default: return parent_class().src_query(base, query);
    }
  }

  static gboolean negotiate(GstAggregator* base) {
    return self_of(base).guard(false, [&] { return self_of(base).negotiate(); });
  }

  // GstAggregator's `offered` is in the order of the pad template, not in downstream's.
  static GstFlowReturn update_src_caps(GstAggregator* base, GstCaps* /*offered*/,
                                       GstCaps** chosen) {
    Aggregator& self = self_of(base);
    return self.guard(GST_FLOW_NOT_NEGOTIATED, [&] {
      Ref<GstCaps> caps = self.choose_output_caps();
      if (!caps) return GST_FLOW_NOT_NEGOTIATED;
      self.stream_.output = video_info_of(caps.get());
      *chosen = caps.release();
      return GST_FLOW_OK;
    });
  }

  static gboolean decide_allocation(GstAggregator* base, GstQuery* query) {
    return self_of(base).guard(false, [&] {
      decide_pool(query);
      return true;
    });
  }

  static GstFlowReturn aggregate(GstAggregator* base, gboolean /*timeout*/) {
    return self_of(base).guard(GST_FLOW_ERROR, [&] { return self_of(base).aggregate(); });
  }
};

void Aggregator::override_virtual_functions(gpointer klass) {
  GstAggregatorClass& table = *GST_AGGREGATOR_CLASS(klass);
  table.start = AggregatorFunctions::start;
  table.stop = AggregatorFunctions::stop;
  table.flush = AggregatorFunctions::flush;
  table.create_new_pad = AggregatorFunctions::create_new_pad;
  table.sink_event = AggregatorFunctions::sink_event;
  table.src_event = AggregatorFunctions::src_event;
  table.sink_query = AggregatorFunctions::sink_query;
  table.src_query = AggregatorFunctions::src_query;
  table.negotiate = AggregatorFunctions::negotiate;
  table.update_src_caps = AggregatorFunctions::update_src_caps;
  table.decide_allocation = AggregatorFunctions::decide_allocation;
  table.aggregate = AggregatorFunctions::aggregate;
}

void Aggregator::set_up_pads() {
  main_pad_ = make_pad(gst_element_get_pad_template(element(), main_name_));
  gst_element_add_pad(element(), GST_PAD(main_pad_));
}

GstAggregatorPad* Aggregator::make_pad(GstPadTemplate* pad_template) {
  GstPad* pad = gst_pad_new_from_template(pad_template, pad_template->name_template);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
  report_unsupported_caps(pad);
  return GST_AGGREGATOR_PAD(pad);
}

Ref<GstAggregatorPad> Aggregator::side_pad() const {
  return adopt(GST_AGGREGATOR_PAD_CAST(gst_element_get_static_pad(element(), side_name_)));
}

std::string Aggregator::output_formats() const {
  return output() == Output::raw ? gray16_caps() : picture_caps();
}

bool Aggregator::sink_event(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_START) return start_flush(pad, std::move(event));
  // Only queued events come here on the streaming thread.
  if (gst_event_type_get_flags(type) & GST_EVENT_TYPE_SERIALIZED && type != GST_EVENT_FLUSH_STOP) {
    return serialized_event(pad, std::move(event));
  }
  return parent_class().sink_event(base(), pad, event.release());
}

bool Aggregator::serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const bool is_main = pad == main_pad_;
  (is_main ? stream_.main : stream_.side).observe(event.get());
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS:
      if (is_main) gst_pad_mark_reconfigure(source_pad());
      return true;
    case GST_EVENT_SEGMENT:
      if (is_main) {
        gst_aggregator_update_segment(base(), &stream_.main.segment());
        stream_.segment_is_pending = true;
      } else if (std::exchange(stream_.side_was_flushed, false)) {
        side_restarted();
      }
      break;
    case GST_EVENT_EOS:
      // GstAggregator would wait to hear from the other input, which may be idle for ever.
      if (is_main) push_in_segment(gst_event_ref(event.get()));
      break;
    case GST_EVENT_STREAM_START:
      if (is_main) warn_if_side_is_unlinked();
      break;
    case GST_EVENT_GAP: break;
    default:
      if (!is_main) return true;  // Downstream follows the main input alone.
  }
  return parent_class().sink_event(base(), pad, event.release());
}

// Not an error: an application may link the pad when its decoder is ready.
void Aggregator::warn_if_side_is_unlinked() const {
  const Ref<GstAggregatorPad> side = side_pad();
  if (!side || gst_pad_is_linked(GST_PAD(side.get()))) return;
  post_warning({GST_CORE_ERROR, GST_CORE_ERROR_PAD,
                std::string("waiting for ") + side_name_ + ", which is not linked"});
}

bool Aggregator::start_flush(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const Ref<GstAggregatorPad> side = side_pad();
  GstPad* other = seeker_.flush_started({GST_PAD(main_pad_), GST_PAD(side.get())}, GST_PAD(pad),
                                        gst_event_get_seqnum(event.get()));
  if (other)
    parent_class().sink_event(base(), GST_AGGREGATOR_PAD(other), gst_event_ref(event.get()));
  return parent_class().sink_event(base(), pad, event.release());
}

bool Aggregator::seek(Ref<GstEvent> event) {
  const Ref<GstAggregatorPad> side = side_pad();
  return seeker_.seek({GST_PAD(main_pad_), GST_PAD(side.get())}, std::move(event));
}

bool Aggregator::negotiate() {
  if (!stream_.main.caps() || parent_class().negotiate(base())) return true;
  if (GST_PAD_IS_FLUSHING(source_pad())) return false;
  // GstAggregator leaves this to the source, but the source of a still image has already finished.
  throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                "downstream does not take " +
                    text_of(with_geometry_of(stream_.main.caps(), output_formats()).get()));
}

Ref<GstCaps> Aggregator::choose_output_caps() const {
  const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(source_pad(), nullptr));
  Ref<GstCaps> common =
      filtered(with_geometry_of(stream_.main.caps(), output_formats()), wanted.get());
  if (gst_caps_is_empty(common.get())) return nullptr;
  return adopt(gst_caps_fixate(common.release()));
}

GstFlowReturn Aggregator::aggregate() {
  const std::optional<Arrival> main = stream_.main.peek(main_pad_);
  if (!main) {
    if (!gst_aggregator_pad_is_eos(main_pad_)) return GST_AGGREGATOR_FLOW_NEED_DATA;
    const std::optional<Arrival> side = stream_.side.peek(side_pad().get());
    if (side && !side->is_gap()) main_ended_first();
    return GST_FLOW_EOS;
  }
  if (main->is_gap()) {
    skip_main(*main);
    return GST_FLOW_OK;
  }
  const Ref<GstAggregatorPad> pad = side_pad();
  std::optional<Arrival> side = stream_.side.peek(pad.get());
  if (pad && !side && !gst_aggregator_pad_is_eos(pad.get())) return GST_AGGREGATOR_FLOW_NEED_DATA;
  apply_settings();
  return step(*main, std::move(side));
}

GstFlowReturn Aggregator::produce(const Arrival& main,
                                  const std::function<void(const Frame&)>& draw) {
  GstBuffer* input = main.buffer.get();
  GST_CAT_LOG_OBJECT(category(), element(), "frame at %" GST_TIME_FORMAT,
                     GST_TIME_ARGS(GST_BUFFER_PTS(input)));
  gst_aggregator_selected_samples(base(), GST_BUFFER_PTS(input), GST_BUFFER_DTS(input),
                                  GST_BUFFER_DURATION(input), nullptr);
  gst_aggregator_pad_drop_buffer(main_pad_);

  const Ref<GstBufferPool> pool = adopt(gst_aggregator_get_buffer_pool(base()));
  if (!gst_buffer_pool_set_active(pool.get(), TRUE)) {
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, "cannot allocate output buffers");
  }
  GstBuffer* acquired = nullptr;
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool.get(), &acquired, nullptr);
  if (flow != GST_FLOW_OK) return flow;
  Ref<GstBuffer> output = adopt(acquired);
  gst_buffer_copy_into(acquired, input, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_SET(acquired, GST_BUFFER_FLAGS(input) & GST_BUFFER_FLAG_DISCONT);
  draw(Frame(acquired, *stream_.output,
             static_cast<GstMapFlags>(int{GST_MAP_WRITE} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)));

  stream_.segment_is_pending = false;
  flow = gst_aggregator_finish_buffer(base(), output.release());
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, "downstream refused the output caps");
  }
  return flow;
}

void Aggregator::skip_main(const Arrival& main) {
  gst_aggregator_pad_drop_buffer(main_pad_);
  const GstBuffer* buffer = main.buffer.get();
  if (!GST_BUFFER_PTS_IS_VALID(buffer)) return;
  push_in_segment(gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer)));
}

void Aggregator::consume_side() {
  if (const Ref<GstAggregatorPad> pad = side_pad()) gst_aggregator_pad_drop_buffer(pad.get());
}

// GstAggregator sends a segment only ahead of a buffer. Before there are caps, nothing can be sent.
void Aggregator::push_in_segment(GstEvent* event) {
  Ref<GstEvent> owned = adopt(event);
  if (!gst_pad_has_current_caps(source_pad())) return;
  if (std::exchange(stream_.segment_is_pending, false)) {
    gst_pad_push_event(source_pad(), gst_event_new_segment(&stream_.main.segment()));
  }
  gst_pad_push_event(source_pad(), owned.release());
}

}  // namespace cellmat
