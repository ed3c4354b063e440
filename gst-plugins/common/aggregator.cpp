#include "common/aggregator.h"

#include <algorithm>
#include <utility>

namespace cellmat {
namespace {

// How long a live pipeline waits for a side frame that it cannot do without, before it takes that
// input for stalled. Shorter would lose pairs to a busy machine; longer would hold the main input.
constexpr GstClockTime kPatience = GST_SECOND;

Aggregator& self_of(GstAggregator* base) { return Element::of<Aggregator>(base); }

}  // namespace

// GstAggregator's virtual functions.
struct AggregatorFunctions {
  static gboolean start(GstAggregator* base) {
    self_of(base).stream_.outlet = Outlet(base);
    self_of(base).has_ended_ = false;
    return self_of(base).start();
  }

  static gboolean stop(GstAggregator* base) {
    self_of(base).stream_ = {};
    return self_of(base).stop();
  }

  static GstFlowReturn flush(GstAggregator* base) {
    return self_of(base).guard(GST_FLOW_ERROR, [&] {
      self_of(base).flushed();
      return GST_FLOW_OK;
    });
  }

  static GstAggregatorPad* create_new_pad(GstAggregator* base, GstPadTemplate* pad_template,
                                          const gchar* /*name*/, const GstCaps* /*caps*/) {
    return self_of(base).side_pad() ? nullptr : self_of(base).make_pad(pad_template);
  }

  static gboolean sink_event(GstAggregator* base, GstAggregatorPad* pad, GstEvent* event) {
    return self_of(base).guard(false, [&] { return self_of(base).sink_event(pad, adopt(event)); });
  }

  static GstFlowReturn sink_event_pre_queue(GstAggregator* base, GstAggregatorPad* pad,
                                            GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT_DONE) {
      return self_of(base).queue_segment_done(pad, adopt(event));
    }
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) self_of(base).has_ended_ = false;
    return aggregator_class().sink_event_pre_queue(base, pad, event);
  }

  static gboolean src_event(GstAggregator* base, GstEvent* event) {
    return self_of(base).source_event(adopt(event));
  }

  static gboolean sink_query_pre_queue(GstAggregator* base, GstAggregatorPad* pad,
                                       GstQuery* query) {
    return self_of(base).guard(false, [&] { return self_of(base).sink_query(pad, query); });
  }

  // Only the markers of `catch_up` come here, and a flush may have freed them.
  static gboolean sink_query(GstAggregator* base, GstAggregatorPad* pad, GstQuery* /*marker*/) {
    return self_of(base).caught_up(pad);
  }

  static gboolean src_query(GstAggregator* base, GstQuery* query) {
    return self_of(base).guard(false, [&] { return self_of(base).source_query(query); });
  }

  static gboolean negotiate(GstAggregator* base) {
    return self_of(base).guard(false, [&] { return self_of(base).negotiate(); });
  }

  static GstFlowReturn update_src_caps(GstAggregator* base, GstCaps* /*offered*/,
                                       GstCaps** chosen) {
    return self_of(base).guard(GST_FLOW_NOT_NEGOTIATED, [&] {
      *chosen = self_of(base).choose_output_caps().release();
      return *chosen ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
    });
  }

  static gboolean decide_allocation(GstAggregator* base, GstQuery* query) {
    return self_of(base).guard(false, [&] {
      self_of(base).stream_.output == Output::meta ? remove_pools(query)
                                                   : decide_pool(query, self_of(base).sharing());
      return true;
    });
  }

  static GstClockTime get_next_time(GstAggregator* base) {
    // An input that is in error is reported by `aggregate`: GstAggregator holds a lock here.
    return self_of(base).stream_.main.caps() ? self_of(base).deadline() : GST_CLOCK_TIME_NONE;
  }

  static GstFlowReturn aggregate(GstAggregator* base, gboolean timeout) {
    Aggregator& self = self_of(base);
    return self.guard(GST_FLOW_ERROR, [&] {
      const GstFlowReturn flow = self.has_ended_ ? GST_FLOW_EOS : self.aggregate(timeout);
      return flow == GST_FLOW_EOS ? self.wind_down() : flow;
    });
  }
};

void Aggregator::override_virtual_functions(gpointer klass) {
  GstAggregatorClass& table = *GST_AGGREGATOR_CLASS(klass);
  table.start = AggregatorFunctions::start;
  table.stop = AggregatorFunctions::stop;
  table.flush = AggregatorFunctions::flush;
  table.create_new_pad = AggregatorFunctions::create_new_pad;
  table.sink_event = AggregatorFunctions::sink_event;
  table.sink_event_pre_queue = AggregatorFunctions::sink_event_pre_queue;
  table.src_event = AggregatorFunctions::src_event;
  table.sink_query_pre_queue = AggregatorFunctions::sink_query_pre_queue;
  table.sink_query = AggregatorFunctions::sink_query;
  table.src_query = AggregatorFunctions::src_query;
  table.negotiate = AggregatorFunctions::negotiate;
  table.update_src_caps = AggregatorFunctions::update_src_caps;
  table.decide_allocation = AggregatorFunctions::decide_allocation;
  table.get_next_time = AggregatorFunctions::get_next_time;
  table.aggregate = AggregatorFunctions::aggregate;
}

void Aggregator::set_up_pads() {
  main_pad_ = make_pad(gst_element_get_pad_template(element(), main_name_));
  gst_element_add_pad(element(), GST_PAD(main_pad_));
}

GstAggregatorPad* Aggregator::make_pad(GstPadTemplate* pad_template) {
  GstPad* pad = gst_pad_new_from_template(pad_template, pad_template->name_template);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
  GST_PAD_SET_ACCEPT_INTERSECT(pad);  // Caps need not say that they are progressive.
  report_unsupported_caps(pad);
  refuse_buffers_once_ended(pad);
  return GST_AGGREGATOR_PAD(pad);
}

Ref<GstAggregatorPad> Aggregator::side_pad() const {
  return adopt(GST_AGGREGATOR_PAD_CAST(gst_element_get_static_pad(element(), side_name_)));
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
GstClockTime Aggregator::deadline() {
  const std::optional<Arrival> main = stream_.main.peek(main_pad_);
  if (!main || !main->time) return GST_CLOCK_TIME_NONE;
  const GstClockTime time = std::max<GstClockTimeDiff>(*main->time, 0);
  const bool can_go_alone = side_role_ == SideRole::advisory && stream_.has_side_come;
  if (can_go_alone || stream_.is_side_stalled || main->is_gap()) return time;
  // From now and not from the frame's time, which has long passed if the element is overloaded.
  if (!GST_CLOCK_TIME_IS_VALID(stream_.waiting_since)) {
    stream_.waiting_since = gst_element_get_current_running_time(element());
  }
  if (!GST_CLOCK_TIME_IS_VALID(stream_.waiting_since)) return time + kPatience;
  return std::max(time, stream_.waiting_since) + kPatience;
}

GstFlowReturn Aggregator::aggregate(bool timed_out) {
  std::optional<Arrival> main = stream_.main.peek(main_pad_);
  const Ref<GstAggregatorPad> pad = side_pad();
  std::optional<Arrival> side = stream_.side.peek(pad.get());
  if (!main) {
    if (!gst_aggregator_pad_is_eos(main_pad_)) return GST_AGGREGATOR_FLOW_NEED_DATA;
    if (side && !side->is_gap()) main_ended_first();
    return GST_FLOW_EOS;
  }
  if (close_segments(*main, side)) return GST_FLOW_OK;
  if (main->is_gap()) {
    skip_main(*main);
    return GST_FLOW_OK;
  }
  // After a time-out, GstAggregator comes here even if the negotiation failed.
  if (!stream_.format) {
    return GST_PAD_IS_FLUSHING(source_pad()) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  const bool is_side_missing = pad && !side && !gst_aggregator_pad_is_eos(pad.get());
  if (is_side_missing && !timed_out) return GST_AGGREGATOR_FLOW_NEED_DATA;
  stream_.is_side_stalled = is_side_missing;
  stream_.has_side_come = stream_.has_side_come || side;
  stream_.waiting_since = GST_CLOCK_TIME_NONE;
  apply_settings(stream_.main.segment(), main->buffer.get());
  update_latency();
  if (output() != stream_.output) {
    reshape();
    return GST_FLOW_OK;
  }
  return step(std::move(*main), std::move(side));
}

void Aggregator::consume_main(const Arrival& main) {
  gst_aggregator_pad_drop_buffer(main_pad_);
  if (main.is_gap()) return;
  if (is_break(stream_.main.segment(), main.buffer.get())) stream_.follows = false;
  stream_.owes_discont = stream_.owes_discont || GST_BUFFER_IS_DISCONT(main.buffer.get());
}

GstFlowReturn Aggregator::produce(Arrival main, const Work& work) {
  GstBuffer* input = main.buffer.get();
  if (drop_if_late(stream_.main.segment(), input)) {
    // A sink would wait until a gap is due, and make the next live frame late too.
    qos().is_live() ? consume_main(main) : skip_main(main);
    return GST_FLOW_OK;
  }
  gst_aggregator_selected_samples(base(), GST_BUFFER_PTS(input), GST_BUFFER_DTS(input),
                                  GST_BUFFER_DURATION(input), nullptr);
  consume_main(main);
  if (!std::exchange(stream_.follows, true)) restart();

  Ref<GstBuffer> output;
  if (stream_.output == Output::meta) {
    drop_results_when_cropped(source_pad());
    output = writable(std::move(main.buffer));
    input = output.get();
  } else {
    if (const GstFlowReturn flow = stream_.outlet.acquire(output); flow != GST_FLOW_OK) return flow;
    gst_buffer_copy_into(output.get(), input, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    copy_metas(input, output.get(), stream_.likeness);
  }
  if (std::exchange(stream_.owes_discont, false)) {
    GST_BUFFER_FLAG_SET(output.get(), GST_BUFFER_FLAG_DISCONT);
  }
  const GstFlowReturn flow = measure(input, [&] {
    work(Frame(input, main.info, GST_MAP_READ, &sharing(), Fields::first),
         {stream_.output, output.get(), stream_.format.value(), sharing()});
  });
  main.buffer.reset();  // Back to its pool, before the push blocks.
  return flow == GST_FLOW_OK ? stream_.outlet.push(std::move(output)) : flow;
}

// The gap keeps an aggregator downstream from waiting for this frame.
void Aggregator::skip_main(const Arrival& main) {
  consume_main(main);
  const GstBuffer* buffer = main.buffer.get();
  if (!GST_BUFFER_PTS_IS_VALID(buffer)) return;
  stream_.outlet.push(
      adopt(gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer))));
}

void Aggregator::consume_side() {
  if (const Ref<GstAggregatorPad> pad = side_pad()) gst_aggregator_pad_drop_buffer(pad.get());
}

}  // namespace cellmat
