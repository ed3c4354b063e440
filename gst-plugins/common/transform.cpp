#include "common/transform.h"

#include <utility>

#include "common/memory_offer.h"
#include "common/pool.h"

namespace cellmat {
namespace {

constexpr int kFieldFlags = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                            GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD;

Transform& self_of(GstBaseTransform* base) { return Element::of<Transform>(base); }

const GstBaseTransformClass& parent_class() {
  return *static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

// Whether the frames after the event cannot be neighbours of those before it.
bool ends_run(GstPad* pad, GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      const Ref<GstCaps> current = adopt(gst_pad_get_current_caps(pad));
      return !current || !gst_caps_is_equal(caps, current.get());
    }
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_EOS: return true;
    default: return false;
  }
}

}  // namespace

// GstBaseTransform asks for caps several times in one negotiation, and the property may change
// between them.
template <class Negotiation>
auto Transform::with_output_held(const Negotiation& negotiation) {
  const Output wanted = output();
  if (output_.exchange(wanted) != wanted) gst_pad_mark_reconfigure(base()->srcpad);
  // With `generate` in charge of the buffers, this only says who answers the allocation query.
  gst_base_transform_set_passthrough(base(), wanted == Output::meta);
  is_output_held_ = true;
  const auto result = negotiation();
  is_output_held_ = false;
  return result;
}

// GstBaseTransform's virtual functions.
struct TransformFunctions {
  static gboolean start(GstBaseTransform* base) { return self_of(base).start(); }

  static gboolean stop(GstBaseTransform* base) {
    self_of(base).forget_stream();
    self_of(base).latency_.reset();
    return self_of(base).stop();
  }

  static GstCaps* transform_caps(GstBaseTransform* base, GstPadDirection direction, GstCaps* caps,
                                 GstCaps* filter) {
    return self_of(base).guard<GstCaps*>(nullptr, [&] {
      return filtered(self_of(base).transform_caps(direction, caps), filter).release();
    });
  }

  static GstCaps* fixate_caps(GstBaseTransform* base, GstPadDirection direction, GstCaps* fixed,
                              GstCaps* choices) {
    return parent_class().fixate_caps(base, direction, fixed,
                                      preferring_memory_of(fixed, adopt(choices)).release());
  }

  static gboolean set_caps(GstBaseTransform* base, GstCaps* input, GstCaps* output) {
    return self_of(base).guard(false, [&] {
      self_of(base).set_caps(input, output);
      return true;
    });
  }

  static gboolean propose_allocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
    if (!decided) return ask_downstream(base->srcpad, query);
    return self_of(base).guard(false, [&] {
      propose_pool(query, self_of(base).sharing());
      return true;
    });
  }

  static gboolean decide_allocation(GstBaseTransform* base, GstQuery* query) {
    return self_of(base).guard(false, [&] {
      decide_pool(query, self_of(base).sharing());
      return true;
    });
  }

  static gboolean sink_event(GstBaseTransform* base, GstEvent* event) {
    return self_of(base).sink_event(adopt(event));
  }

  static gboolean src_event(GstBaseTransform* base, GstEvent* event) {
    return parent_class().src_event(base, self_of(base).qos().observe(adopt(event)).release());
  }

  static gboolean query(GstBaseTransform* base, GstPadDirection direction, GstQuery* query) {
    Transform& self = self_of(base);
    if (self.sharing().answer(query)) return TRUE;
    const auto answer = [&] { return parent_class().query(base, direction, query); };
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) return self.with_output_held(answer);
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) self.end_run();
    if (!answer()) return FALSE;
    self.qos().observe(query);
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) self.latency_.add_to(query);
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && direction == GST_PAD_SINK) {
      choose_offered_memory(base->sinkpad, query, self.active_backend());
    }
    return TRUE;
  }

  static GstFlowReturn submit_input_buffer(GstBaseTransform* base, gboolean is_discont,
                                           GstBuffer* input) {
    Transform& self = self_of(base);
    const GstFlowReturn flow = self.with_output_held(
        [&] { return parent_class().submit_input_buffer(base, is_discont, input); });
    const Ref<GstCaps> caps =
        flow == GST_FLOW_NOT_NEGOTIATED ? adopt(gst_pad_get_current_caps(base->sinkpad)) : nullptr;
    if (caps) {
      self.post_error({GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                       "downstream does not take " +
                           text_of(self.transform_caps(GST_PAD_SINK, caps.get()).get())});
    }
    return flow;
  }

  static GstFlowReturn generate_output(GstBaseTransform* base, GstBuffer** output) {
    Ref<GstBuffer> input = adopt(std::exchange(base->queued_buf, nullptr));
    if (!input) return GST_FLOW_OK;
    Transform& self = self_of(base);
    Ref<GstBuffer> result;
    const GstFlowReturn flow =
        self.guard(GST_FLOW_ERROR, [&] { return self.generate(std::move(input), result); });
    if (flow != GST_FLOW_OK) self.forget_stream();
    *output = result.release();
    return flow;
  }

  static gboolean transform_meta(GstBaseTransform* base, GstBuffer* /*output*/, GstMeta* meta,
                                 GstBuffer* /*input*/) {
    return carries_over(meta, self_of(base).likeness());
  }

  // Only `generate` calls this, but a class that lacks it is taken to work in place.
  static GstFlowReturn transform(GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
    return self_of(base).guard(GST_FLOW_ERROR,
                               [&] { return self_of(base).transform(input, output); });
  }
};

void Transform::override_virtual_functions(gpointer klass) {
  GstBaseTransformClass& table = *GST_BASE_TRANSFORM_CLASS(klass);
  table.start = TransformFunctions::start;
  table.stop = TransformFunctions::stop;
  table.transform_caps = TransformFunctions::transform_caps;
  table.fixate_caps = TransformFunctions::fixate_caps;
  table.set_caps = TransformFunctions::set_caps;
  table.propose_allocation = TransformFunctions::propose_allocation;
  table.decide_allocation = TransformFunctions::decide_allocation;
  table.sink_event = TransformFunctions::sink_event;
  table.src_event = TransformFunctions::src_event;
  table.query = TransformFunctions::query;
  table.submit_input_buffer = TransformFunctions::submit_input_buffer;
  table.generate_output = TransformFunctions::generate_output;
  table.transform_meta = TransformFunctions::transform_meta;
  table.transform = TransformFunctions::transform;
}

void Transform::set_up_pads() { report_unsupported_caps(base()->sinkpad); }

void Transform::forget_stream() {
  follows_ = false;
  owed_.clear();
}

bool Transform::sink_event(Ref<GstEvent> event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_STOP) {
    forget_stream();
    forget_times();
  }
  if (ends_run(base()->sinkpad, event.get())) end_run();
  if (type == GST_EVENT_STREAM_START) follows_ = false;
  const auto handle = [&] { return parent_class().sink_event(base(), event.release()); };
  return type == GST_EVENT_CAPS ? with_output_held(handle) : handle();
}

Ref<GstCaps> Transform::transform_caps(GstPadDirection direction, GstCaps* caps) const {
  const Output kind = is_output_held_ ? output_.load() : output();
  return kind == Output::meta ? adopt(gst_caps_ref(caps)) : other_caps(direction, caps, kind);
}

void Transform::set_caps(const GstCaps* input, const GstCaps* output) {
  GST_CAT_DEBUG_OBJECT(category(), element(), "from %s to %s", text_of(input).c_str(),
                       text_of(output).c_str());
  const GstVideoInfo info = video_info_of(input);
  follows_ = follows_ && gst_video_info_is_equal(&info, &input_info_);
  input_info_ = info;
  output_format_ = BufferFormat::of(output);
  latency_.update(element(), delay(), input_info_);
}

GstFlowReturn Transform::generate(Ref<GstBuffer> input, Ref<GstBuffer>& output) {
  const GstSegment& segment = base()->segment;
  const bool interlaced = is_interlaced(input.get(), input_info_);
  if (std::exchange(was_interlaced_, interlaced) != interlaced ||
      GST_BUFFER_IS_DISCONT(input.get())) {
    end_run();
  }
  if (is_break(segment, input.get())) follows_ = false;
  if (drop_if_late(segment, input.get())) {
    end_run();
    return GST_FLOW_OK;
  }
  apply_settings(segment, input.get());
  latency_.update(element(), delay(), input_info_, GST_BUFFER_DURATION(input.get()));

  const auto fill = GST_BASE_TRANSFORM_GET_CLASS(base())->transform;
  if (output_ == Output::meta) {
    drop_results_when_cropped(base()->srcpad);
    output = writable(std::move(input));
    return fill(base(), output.get(), output.get());
  }
  owed_.push_back(adopt(gst_buffer_copy_region(input.get(), GST_BUFFER_COPY_METADATA, 0, -1)));
  const GstFlowReturn flow = std::ssize(owed_) > delay() ? next_output(output) : GST_FLOW_OK;
  return flow == GST_FLOW_OK ? fill(base(), input.get(), output.get()) : flow;
}

// A buffer for the first result that is owed.
GstFlowReturn Transform::next_output(Ref<GstBuffer>& output) {
  GstBuffer* buffer = nullptr;
  const GstFlowReturn flow =
      parent_class().prepare_output_buffer(base(), owed_.front().get(), &buffer);
  output.reset(buffer);
  owed_.pop_front();
  return flow;
}

GstFlowReturn Transform::transform(GstBuffer* input, GstBuffer* output) {
  const bool follows = std::exchange(follows_, true);
  // Only an output in the input's own format has a place for both fields.
  const Fields fields = likeness() == Likeness::format ? Fields::both : Fields::first;
  if (fields == Fields::first && output_ != Output::meta) {
    GST_BUFFER_FLAG_UNSET(output, kFieldFlags);
  }
  return measure(input, [&] {
    process(Frame(input, input_info_, GST_MAP_READ, &sharing(), fields), follows,
            {output_, output, output_format_, sharing()});
  });
}

// What stops downstream from taking these stops it from taking the next frame, and upstream hears
// of it then.
void Transform::end_run() {
  while (!owed_.empty()) {
    Ref<GstBuffer> output;
    GstFlowReturn flow = next_output(output);
    if (flow == GST_FLOW_OK) {
      flow = guard(GST_FLOW_ERROR, [&] {
        drain({output_, output.get(), output_format_, sharing()});
        return gst_pad_push(base()->srcpad, output.release());
      });
    }
    if (flow != GST_FLOW_OK) forget_stream();
  }
  after_run();
}

}  // namespace cellmat
