// In order: the pads, the caps, the queries, the events, and the frames.
#include "common/aggregator.h"

#include <algorithm>
#include <utility>

namespace cellmat {
namespace {

// How long a live pipeline waits for a side frame that it cannot do without, before it takes that
// input for stalled. Shorter would lose pairs to a busy machine; longer would hold the main input.
constexpr GstClockTime kTimeUntilStalled = GST_SECOND;

const GstAggregatorClass& aggregator_class() {
  return *static_cast<GstAggregatorClass*>(g_type_class_peek(GST_TYPE_AGGREGATOR));
}

bool answer_caps_query(GstQuery* query, Ref<GstCaps> caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_set_caps_result(query, filtered(std::move(caps), filter).get());
  return true;
}

}  // namespace

void Aggregator::override_virtual_functions(gpointer klass) {
  GstAggregatorClass& table = *GST_AGGREGATOR_CLASS(klass);
  table.start = call<Aggregator, &Aggregator::start>;
  table.stop = call<Aggregator, &Aggregator::stop>;
  table.src_activate = call<Aggregator, &Aggregator::src_activate>;
  table.flush = call<Aggregator, &Aggregator::flush>;
  table.create_new_pad = call<Aggregator, &Aggregator::create_new_pad>;
  table.negotiate = call<Aggregator, &Aggregator::negotiate>;
  table.update_src_caps = call<Aggregator, &Aggregator::update_src_caps>;
  table.decide_allocation = call<Aggregator, &Aggregator::decide_allocation>;
  table.sink_query_pre_queue = call<Aggregator, &Aggregator::sink_query_pre_queue>;
  table.sink_query = call<Aggregator, &Aggregator::sink_query>;
  table.src_query = call<Aggregator, &Aggregator::src_query>;
  table.sink_event_pre_queue = call<Aggregator, &Aggregator::sink_event_pre_queue>;
  table.sink_event = call<Aggregator, &Aggregator::sink_event>;
  table.src_event = call<Aggregator, &Aggregator::src_event>;
  table.get_next_time = call<Aggregator, &Aggregator::get_next_time>;
  table.aggregate = call<Aggregator, &Aggregator::aggregate>;
}

bool Aggregator::stop() {
  stream_ = {};
  has_ended_ = false;
  return Element::stop();
}

void Aggregator::set_up_pads() {
  main_pad_ = create_new_pad(gst_element_get_pad_template(element(), declared_->main_pad), {}, {});
  gst_element_add_pad(element(), GST_PAD(main_pad_));
  const auto wake = +[](Aggregator* self) {
    const std::lock_guard lock(self->wait_mutex_);
    self->wait_may_be_over_.notify_all();
  };
  g_signal_connect_swapped(element(), "pad-added", G_CALLBACK(wake), this);
}

GstAggregatorPad* Aggregator::create_new_pad(GstPadTemplate* pad_template, const gchar* /*name*/,
                                             const GstCaps* /*caps*/) {
  if (side_pad()) return nullptr;
  GstPad* pad = gst_pad_new_from_template(pad_template, pad_template->name_template);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
  GST_PAD_SET_ACCEPT_INTERSECT(pad);  // Caps need not say that they are progressive.
  report_unsupported_caps(pad);
  const auto refuse_once_ended = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    if (!static_cast<Aggregator*>(self)->has_ended_) return GST_PAD_PROBE_OK;
    gst_mini_object_unref(GST_MINI_OBJECT_CAST(GST_PAD_PROBE_INFO_DATA(info)));
    GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, refuse_once_ended, this, nullptr);
  return GST_AGGREGATOR_PAD(pad);
}

Ref<GstAggregatorPad> Aggregator::side_pad() const {
  return adopt(GST_AGGREGATOR_PAD_CAST(gst_element_get_static_pad(element(), declared_->side_pad)));
}

bool Aggregator::wait_for_side_pad(std::chrono::seconds limit) {
  std::unique_lock lock(wait_mutex_);
  return wait_may_be_over_.wait_for(lock, limit, [&] { return is_interrupted_ || side_pad(); });
}

void Aggregator::set_interrupted(bool is_interrupted) {
  const std::lock_guard lock(wait_mutex_);
  is_interrupted_ = is_interrupted;
  wait_may_be_over_.notify_all();
}

// GstAggregator calls this before it starts or stops the streaming thread.
bool Aggregator::src_activate(GstPadMode /*mode*/, gboolean is_active) {
  set_interrupted(!is_active);
  return true;
}

Ref<GstCaps> Aggregator::sink_caps(const GstAggregatorPad* pad) const {
  const bool is_main = pad == main_pad_;
  const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(source_, nullptr));
  if (is_main && wanted_output() == Output::meta) return filtered(input_caps(), wanted.get());
  // Without its equal, the main input may hold both in one frame.
  const bool has_output_size = side_role_ == SideRole::equal ? side_pad() != nullptr : is_main;
  return has_output_size ? with_geometry_of(wanted.get(), input_caps()) : input_caps();
}

bool Aggregator::negotiate() {
  GstCaps* const input = stream_.main.caps();
  if (!input) return true;
  output_format_.reset();
  output_ = wanted_output();
  const Ref<GstCaps> geometry = result_geometry(input);
  stream_.kept_from_input = geometry.get() == input ? KeptFromInput::size : KeptFromInput::time;
  const Ref<GstCaps> offered = output_ == Output::meta
                                   ? adopt(gst_caps_ref(input))
                                   : with_geometry_of(geometry.get(), caps_of(output_));
  const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(source_, nullptr));
  if (gst_caps_can_intersect(offered.get(), wanted.get())) {
    Ref<GstCaps> chosen = adopt(gst_caps_ref(offered.get()));
    if (output_ != Output::meta) {
      // In downstream's order of preference. GstAggregator would take that of the pad template.
      chosen = preferring_memory_of(input, filtered(std::move(chosen), wanted.get()));
    }
    stream_.output_caps = adopt(gst_caps_fixate(chosen.release()));
    const BufferFormat format = BufferFormat::of(stream_.output_caps.get());
    if (aggregator_class().negotiate(base())) output_format_ = format;
  }
  // GstAggregator leaves this to the source, but the source of a still image has already finished.
  if (!output_format_ && !GST_PAD_IS_FLUSHING(source_)) throw refusal_of(offered.get());
  return output_format_.has_value();
}

GstFlowReturn Aggregator::update_src_caps(GstCaps* /*offered*/, GstCaps** chosen) const {
  *chosen = gst_caps_ref(stream_.output_caps.get());
  return GST_FLOW_OK;
}

bool Aggregator::decide_allocation(GstQuery* query) {
  if (output_ != Output::meta) return memory_.decide_pool(query);
  remove_pools(query);
  return true;
}

// Queries are answered on the thread that asks. GstAggregator would queue a serialized one, but a
// flush lets its owner free it while the streaming thread is answering. So a marker is queued in
// its place, to wait until that thread has dealt with all that came before.
bool Aggregator::sink_query_pre_queue(GstAggregatorPad* pad, GstQuery* query) {
  if (memory_.answer_context_query(query)) return true;
  if (gst_query_type_get_flags(GST_QUERY_TYPE(query)) & GST_QUERY_TYPE_SERIALIZED &&
      !aggregator_class().sink_query_pre_queue(base(), pad, adopt(gst_query_new_drain()).get())) {
    return false;
  }
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
      answer_caps_query(query, sink_caps(pad));
      memory_.choose_offered_memory(GST_PAD(pad), query);
      return true;
    case GST_QUERY_ALLOCATION:
      if (pad != main_pad_ || wanted_output() != Output::meta) return memory_.propose_pool(query);
      return ask_downstream(source_, query);
    case GST_QUERY_DRAIN: return pad != main_pad_ || gst_pad_peer_query(source_, query);
    default: return aggregator_class().sink_query(base(), pad, query);
  }
}

// Only those markers come here, and a flush may have freed them. Downstream can answer for the
// frames that are passed on only once it has their caps.
bool Aggregator::sink_query(GstAggregatorPad* pad, GstQuery* /*marker*/) {
  if (pad != main_pad_ || wanted_output() != Output::meta) return true;
  return !gst_pad_needs_reconfigure(source_) || gst_aggregator_negotiate(base());
}

bool Aggregator::src_query(GstQuery* query) {
  if (memory_.answer_context_query(query)) return true;
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS: return answer_caps_query(query, caps_of(wanted_output()));
    case GST_QUERY_DURATION:
    case GST_QUERY_POSITION:
    case GST_QUERY_SEEKING: return gst_pad_peer_query(GST_PAD(main_pad_), query);
    default:
      if (!aggregator_class().src_query(base(), query)) return false;
      qos_.observe(query);
      return true;
  }
}

GstFlowReturn Aggregator::sink_event_pre_queue(GstAggregatorPad* pad, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_STOP) has_ended_ = false;
  const GstFlowReturn flow = aggregator_class().sink_event_pre_queue(base(), pad, event);
  if (type != GST_EVENT_SEGMENT_DONE || flow != GST_FLOW_OK) return flow;
  // In a segment seek the shorter input is silent until the next seek, which the application makes
  // only when both are done. GstAggregator would wait for it, unless it has a gap to show.
  return aggregator_class().sink_event_pre_queue(base(), pad, Input::new_closing_gap());
}

bool Aggregator::sink_event(GstAggregatorPad* pad, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_START) {
    set_interrupted(true);
    GstPad* other = seeker_.flush_started({GST_PAD(main_pad_), GST_PAD(side_pad().get())},
                                          GST_PAD(pad), gst_event_get_seqnum(event));
    if (other) {
      aggregator_class().sink_event(base(), GST_AGGREGATOR_PAD(other), gst_event_ref(event));
    }
  } else if (type == GST_EVENT_FLUSH_STOP) {
    set_interrupted(false);
  } else if (gst_event_type_get_flags(type) & GST_EVENT_TYPE_SERIALIZED) {
    return serialized_event(pad, adopt(event));
  }
  return aggregator_class().sink_event(base(), pad, event);
}

// On the streaming thread. Downstream follows the main input alone.
bool Aggregator::serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event) {
  const bool is_main = pad == main_pad_;
  const bool has_new_caps = (is_main ? stream_.main : stream_.side).observe(event.get());
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_CAPS:
      if (has_new_caps && (is_main || side_role_ == SideRole::equal)) follows_last_frame_ = false;
      if (is_main) renegotiate();
      update_latency();
      return true;
    case GST_EVENT_SEGMENT:
      if (is_main) {
        gst_aggregator_update_segment(base(), &stream_.main.segment());
        stream_.segment.reset(gst_event_ref(event.get()));
        stream_.is_segment_pending = true;
      } else if (std::exchange(stream_.side_was_flushed, false)) {
        side_restarted();
      }
      break;
    case GST_EVENT_EOS:
      // GstAggregator would wait to hear from the other input, which may be idle for ever.
      if (is_main) push_event(adopt(gst_event_ref(event.get())));
      break;
    case GST_EVENT_STREAM_START:
      if (!is_main) break;
      follows_last_frame_ = false;
      // Not an error: an application may link the pad when its decoder is ready.
      if (const auto side = side_pad(); side && !gst_pad_is_linked(GST_PAD(side.get()))) {
        post(GST_MESSAGE_WARNING,
             {GST_CORE_ERROR, GST_CORE_ERROR_PAD,
              std::string("waiting for ") + declared_->side_pad + ", which is not linked"});
      }
      break;
    case GST_EVENT_GAP: break;
    default:
      if (is_main) push_event(std::move(event));
      return true;
  }
  return aggregator_class().sink_event(base(), pad, event.release());
}

// Sends a serialized event, after the segment. Before there are caps, a sticky one waits for them,
// and a gap or an EOS is left to GstAggregator.
void Aggregator::push_event(Ref<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (gst_pad_has_current_caps(source_)) {
    push_waiting_events();
  } else if (type == GST_EVENT_GAP || type == GST_EVENT_EOS) {
    return;
  } else if (gst_event_type_get_flags(type) & GST_EVENT_TYPE_STICKY) {
    return stream_.waiting_events.push_back(std::move(event));
  }
  gst_pad_push_event(source_, event.release());
}

void Aggregator::push_waiting_events() {
  if (stream_.segment && std::exchange(stream_.is_segment_pending, false)) {
    gst_pad_push_event(source_, gst_event_ref(stream_.segment.get()));
  }
  for (Ref<GstEvent>& event : std::exchange(stream_.waiting_events, {})) {
    gst_pad_push_event(source_, event.release());
  }
}

bool Aggregator::src_event(GstEvent* event) {
  const Ref<GstAggregatorPad> side = side_pad();
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_SEEK:
      return seeker_.seek({GST_PAD(main_pad_), GST_PAD(side.get())}, adopt(event));
    case GST_EVENT_NAVIGATION: return gst_pad_push_event(GST_PAD(main_pad_), event);
    case GST_EVENT_QOS: {
      Ref<GstEvent> report = qos_.observe(adopt(event));
      // Two branches that dropped frames on their own would leave few pairs.
      if (side && side_role_ == SideRole::equal) return true;
      return aggregator_class().src_event(base(), report.release());
    }
    default: return aggregator_class().src_event(base(), event);
  }
}

// Both inputs have flushed, and the streaming thread is stopped.
GstFlowReturn Aggregator::flush() {
  stream_.is_segment_pending = stream_.side_was_flushed = true;
  stream_.has_side_come = stream_.is_side_stalled = has_ended_ = false;
  stream_.waiting_since = GST_CLOCK_TIME_NONE;
  forget_last_frame();
  // The flush may have swallowed a caps event on either side, and nobody would send it again.
  const auto recall_caps = [](GstAggregatorPad* pad, Input& input) {
    if (!pad) return;
    const Ref<GstEvent> caps = adopt(gst_pad_get_sticky_event(GST_PAD(pad), GST_EVENT_CAPS, 0));
    if (caps) input.observe(caps.get());
  };
  recall_caps(main_pad_, stream_.main);
  recall_caps(side_pad().get(), stream_.side);
  renegotiate();
  return GST_FLOW_OK;
}

void Aggregator::update_latency() {
  const GstClockTime latency =
      side_pad() && stream_.main.caps() ? side_latency(stream_.main.frame_time()) : 0;
  if (std::exchange(latency_, latency) != latency) {
    gst_aggregator_set_latency(base(), latency, latency);
  }
}

// In a live pipeline, the running time at which the waiting main frame goes on alone. GstAggregator
// adds the latency.
GstClockTime Aggregator::get_next_time() {
  // An input that is in error is reported by `aggregate`: GstAggregator holds a lock here.
  if (!stream_.main.caps()) return GST_CLOCK_TIME_NONE;
  const std::optional<QueuedBuffer> main = stream_.main.peek(main_pad_);
  if (!main || !main->time) return GST_CLOCK_TIME_NONE;
  const GstClockTime time = std::max<GstClockTimeDiff>(*main->time, 0);
  const bool can_go_alone = side_role_ == SideRole::advisory && stream_.has_side_come;
  if (can_go_alone || stream_.is_side_stalled || main->is_gap()) return time;
  // From now and not from the frame's time, which has long passed if the element is overloaded.
  if (!GST_CLOCK_TIME_IS_VALID(stream_.waiting_since)) {
    stream_.waiting_since = gst_element_get_current_running_time(element());
  }
  if (!GST_CLOCK_TIME_IS_VALID(stream_.waiting_since)) return time + kTimeUntilStalled;
  return std::max(time, stream_.waiting_since) + kTimeUntilStalled;
}

GstFlowReturn Aggregator::aggregate(gboolean timed_out) {
  const GstFlowReturn flow = has_ended_ ? GST_FLOW_EOS : take_next_buffers(timed_out);
  return flow == GST_FLOW_EOS ? end_output_and_empty_inputs() : flow;
}

GstFlowReturn Aggregator::take_next_buffers(bool timed_out) {
  std::optional<QueuedBuffer> main = stream_.main.peek(main_pad_);
  const Ref<GstAggregatorPad> pad = side_pad();
  std::optional<QueuedBuffer> side = stream_.side.peek(pad.get());
  if (!main) {
    if (!gst_aggregator_pad_is_eos(main_pad_)) return GST_AGGREGATOR_FLOW_NEED_DATA;
    if (side && !side->is_gap()) main_ended_first();
    return GST_FLOW_EOS;
  }
  if (close_segments(*main, side)) return GST_FLOW_OK;
  if (main->is_gap()) return skip_main(*main);
  // After a time-out, GstAggregator comes here even if the negotiation failed.
  if (!output_format_) {
    return GST_PAD_IS_FLUSHING(source_) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  const bool is_side_missing = pad && !side && !gst_aggregator_pad_is_eos(pad.get());
  if (is_side_missing && !timed_out) return GST_AGGREGATOR_FLOW_NEED_DATA;
  stream_.is_side_stalled = is_side_missing;
  stream_.has_side_come = stream_.has_side_come || side;
  stream_.waiting_since = GST_CLOCK_TIME_NONE;
  apply_settings(stream_.main.segment(), main->buffer.get());
  update_latency();
  if (wanted_output() != output_) {
    renegotiate();
    return GST_FLOW_OK;
  }
  return step(std::move(*main), std::move(side));
}

// A closing gap lasts while the other input plays the same seek. Returns whether it has consumed a
// buffer.
bool Aggregator::close_segments(const QueuedBuffer& main, std::optional<QueuedBuffer>& side) {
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

void Aggregator::consume_main(const QueuedBuffer& main) {
  gst_aggregator_pad_drop_buffer(main_pad_);
  if (main.is_gap()) return;
  if (is_break(stream_.main.segment(), main.buffer.get())) follows_last_frame_ = false;
  stream_.owes_discont = stream_.owes_discont || GST_BUFFER_IS_DISCONT(main.buffer.get());
}

GstFlowReturn Aggregator::produce(QueuedBuffer main, const Work& work) {
  GstBuffer* input = main.buffer.get();
  const bool is_late = drop_if_late(stream_.main.segment(), input);
  // In a live pipeline a sink would wait until the gap is due, and make the next frame late too.
  if (is_late && !qos_.is_live()) return skip_main(main);
  if (!is_late) {
    gst_aggregator_selected_samples(base(), GST_BUFFER_PTS(input), GST_BUFFER_DTS(input),
                                    GST_BUFFER_DURATION(input), nullptr);
  }
  consume_main(main);
  if (is_late) return GST_FLOW_OK;

  Ref<GstBuffer> output;
  if (output_ == Output::meta) {
    output = writable(std::move(main.buffer));
    input = output.get();
  } else {
    const Ref<GstBufferPool> pool = adopt(gst_aggregator_get_buffer_pool(base()));
    if (!pool || !gst_buffer_pool_set_active(pool.get(), TRUE)) {
      throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
                    "cannot allocate output buffers");
    }
    GstBuffer* acquired = nullptr;
    const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool.get(), &acquired, nullptr);
    if (flow != GST_FLOW_OK) return flow;
    output.reset(acquired);
    gst_buffer_copy_into(acquired, input, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    copy_metas(input, acquired, stream_.kept_from_input);
  }
  if (std::exchange(stream_.owes_discont, false)) {
    GST_BUFFER_FLAG_SET(output.get(), GST_BUFFER_FLAG_DISCONT);
  }
  GstFlowReturn flow = work_on(input, main.info, output.get(), work);
  if (flow != GST_FLOW_OK) return flow;
  main.buffer.reset();  // Back to its pool, before the push blocks.

  if (!stream_.waiting_events.empty()) push_waiting_events();
  stream_.is_segment_pending = false;
  flow = gst_aggregator_finish_buffer(base(), output.release());
  if (flow == GST_FLOW_NOT_NEGOTIATED) throw refusal_of(stream_.output_caps.get());
  return flow;
}

// The gap keeps an aggregator downstream from waiting for this frame.
GstFlowReturn Aggregator::skip_main(const QueuedBuffer& main) {
  consume_main(main);
  const GstBuffer* buffer = main.buffer.get();
  if (GST_BUFFER_PTS_IS_VALID(buffer)) {
    push_event(adopt(gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer))));
  }
  return GST_FLOW_OK;
}

void Aggregator::consume_side() {
  if (const Ref<GstAggregatorPad> pad = side_pad()) gst_aggregator_pad_drop_buffer(pad.get());
}

// After GST_FLOW_EOS, GStreamer 1.28 leaves an input that goes on blocked for good, and with it
// every branch of its tee. So the inputs are told to stop, and are emptied until they have.
GstFlowReturn Aggregator::end_output_and_empty_inputs() {
  const Ref<GstAggregatorPad> side = side_pad();
  if (gst_aggregator_pad_is_eos(main_pad_) && (!side || gst_aggregator_pad_is_eos(side.get()))) {
    has_ended_ = false;
    return GST_FLOW_EOS;
  }
  if (!has_ended_.exchange(true)) {
    Ref<GstEvent> eos = adopt(gst_event_new_eos());
    if (stream_.segment) gst_event_set_seqnum(eos.get(), stream_.main.seek_number());
    push_event(std::move(eos));
  }
  gst_aggregator_pad_drop_buffer(main_pad_);
  consume_side();
  return GST_FLOW_OK;
}

}  // namespace cellmat
