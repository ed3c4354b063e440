#include "common/transform.h"

#include <utility>

#include "common/pool.h"

namespace cellmat {
namespace {

Transform& self_of(GstBaseTransform* base) { return Element::of<Transform>(base); }

const GstBaseTransformClass& parent_class() {
  return *static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

gboolean propose_allocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
  if (!parent_class().propose_allocation(base, decided, query)) return FALSE;
  accept_video_meta(query);
  return TRUE;
}

gboolean decide_allocation(GstBaseTransform* base, GstQuery* query) {
  return self_of(base).guard(false, [&] {
    decide_pool(query);
    return true;
  });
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

void Transform::override_virtual_functions(gpointer klass) {
  GstBaseTransformClass& table = *GST_BASE_TRANSFORM_CLASS(klass);
  table.start = [](GstBaseTransform* base) -> gboolean { return self_of(base).start(); };
  table.stop = [](GstBaseTransform* base) -> gboolean {
    self_of(base).forget_stream();
    self_of(base).latency_.reset();
    return self_of(base).stop();
  };
  table.transform_caps = [](GstBaseTransform* base, GstPadDirection direction, GstCaps* caps,
                            GstCaps* filter) {
    return self_of(base).guard<GstCaps*>(nullptr, [&] {
      return filtered(self_of(base).other_caps(direction, caps), filter).release();
    });
  };
  table.set_caps = [](GstBaseTransform* base, GstCaps* input, GstCaps* output) -> gboolean {
    return self_of(base).guard(false, [&] {
      self_of(base).set_caps(input, output);
      return true;
    });
  };
  table.propose_allocation = propose_allocation;
  table.decide_allocation = decide_allocation;
  table.sink_event = [](GstBaseTransform* base, GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) self_of(base).forget_stream();
    if (ends_run(base->sinkpad, event)) self_of(base).end_run();
    return parent_class().sink_event(base, event);
  };
  table.query = [](GstBaseTransform* base, GstPadDirection direction, GstQuery* query) -> gboolean {
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) self_of(base).end_run();
    if (!parent_class().query(base, direction, query)) return FALSE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) self_of(base).latency_.add_to(query);
    return TRUE;
  };
  table.generate_output = [](GstBaseTransform* base, GstBuffer** output) {
    const Ref<GstBuffer> input = adopt(std::exchange(base->queued_buf, nullptr));
    if (!input) return GST_FLOW_OK;
    return self_of(base).guard(GST_FLOW_ERROR,
                               [&] { return self_of(base).generate(input.get(), output); });
  };
  // Only `generate` calls this, but a class that lacks it is taken to work in place.
  table.transform = [](GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
    return self_of(base).guard(GST_FLOW_ERROR, [&] {
      self_of(base).transform(input, output);
      return GST_FLOW_OK;
    });
  };
}

void Transform::set_up_pads() { report_unsupported_caps(base()->sinkpad); }

void Transform::forget_stream() {
  follows_ = false;
  owed_.clear();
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

GstFlowReturn Transform::generate(GstBuffer* input, GstBuffer** output) {
  GST_CAT_LOG_OBJECT(category(), element(), "frame at %" GST_TIME_FORMAT,
                     GST_TIME_ARGS(GST_BUFFER_PTS(input)));
  if (GST_BUFFER_IS_DISCONT(input)) {
    end_run();
    follows_ = false;
  }
  apply_settings();
  latency_.update(element(), delay(), input_info_, GST_BUFFER_DURATION(input));

  owed_.push_back(adopt(gst_buffer_copy_region(input, GST_BUFFER_COPY_METADATA, 0, -1)));
  Ref<GstBuffer> result;
  GstFlowReturn flow = std::ssize(owed_) > delay() ? next_output(result) : GST_FLOW_OK;
  if (flow == GST_FLOW_OK) {
    flow = GST_BASE_TRANSFORM_GET_CLASS(base())->transform(base(), input, result.get());
  }
  if (flow == GST_FLOW_OK) {
    *output = result.release();
  } else {
    forget_stream();
  }
  return flow;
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

void Transform::transform(GstBuffer* input, GstBuffer* output) {
  const bool follows = std::exchange(follows_, true);
  process(Frame(input, input_info_, GST_MAP_READ), follows, output, output_format_);
}

// What stops downstream from taking these stops it from taking the next frame, and upstream hears
// of it then.
void Transform::end_run() {
  while (!owed_.empty()) {
    Ref<GstBuffer> output;
    GstFlowReturn flow = next_output(output);
    if (flow == GST_FLOW_OK) {
      flow = guard(GST_FLOW_ERROR, [&] {
        drain(output.get(), output_format_);
        return gst_pad_push(base()->srcpad, output.release());
      });
    }
    if (flow != GST_FLOW_OK) forget_stream();
  }
  after_run();
}

}  // namespace cellmat
