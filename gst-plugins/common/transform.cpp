#include "common/transform.h"

#include <algorithm>
#include <utility>

namespace cellmat {
namespace {

constexpr int kFieldFlags = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                            GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD;

const GstBaseTransformClass& parent_class() {
  return *static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

// Whether the frames after the event cannot be neighbours of those before it.
bool separates_frames(GstPad* pad, GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      const Ref<GstCaps> current = adopt(gst_pad_get_current_caps(pad));
      return !current || !gst_caps_is_equal(caps_in(event), current.get());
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
  table.start = call<Transform, &Transform::start>;
  table.stop = call<Transform, &Transform::stop>;
  table.transform_caps = call<Transform, &Transform::transform_caps>;
  table.fixate_caps = call<Transform, &Transform::fixate_caps>;
  table.set_caps = call<Transform, &Transform::set_caps>;
  table.propose_allocation = call<Transform, &Transform::propose_allocation>;
  table.decide_allocation = call<Transform, &Transform::decide_allocation>;
  table.sink_event = call<Transform, &Transform::sink_event>;
  table.src_event = call<Transform, &Transform::src_event>;
  table.query = call<Transform, &Transform::query>;
  table.submit_input_buffer = call<Transform, &Transform::submit_input_buffer>;
  table.generate_output = call<Transform, &Transform::generate_output>;
  // Only `generate` calls this, but a class that lacks it is taken to work in place.
  table.transform = call<Transform, &Transform::transform>;
  table.transform_meta = [](GstBaseTransform* self, GstBuffer*, GstMeta* meta, GstBuffer*) {
    return gboolean{carries_over(meta, of(self).kept_from_input())};
  };
}

bool Transform::stop() {
  drop_owed_results();
  latency_ = longest_frame_ = 0;
  return Element::stop();
}

// GstBaseTransform asks for caps several times in one negotiation, and the property may change
// between them.
template <class Negotiation>
auto Transform::with_output_held(const Negotiation& negotiation) {
  const Output wanted = wanted_output();
  if (output_.exchange(wanted) != wanted) gst_pad_mark_reconfigure(source_);
  // With `generate` in charge of the buffers, this only says who answers the allocation query.
  gst_base_transform_set_passthrough(base(), wanted == Output::meta);
  is_output_held_ = true;
  const auto result = negotiation();
  is_output_held_ = false;
  return result;
}

GstCaps* Transform::transform_caps(GstPadDirection direction, GstCaps* caps,
                                   GstCaps* filter) const {
  const Output output = is_output_held_ ? output_.load() : wanted_output();
  Ref<GstCaps> other =
      output == Output::meta || kept_from_input() == KeptFromInput::format
          ? adopt(gst_caps_ref(caps))
          : with_geometry_of(caps, direction == GST_PAD_SRC ? input_caps() : caps_of(output));
  return filtered(std::move(other), filter).release();
}

GstCaps* Transform::fixate_caps(GstPadDirection direction, GstCaps* fixed, GstCaps* choices) const {
  return parent_class().fixate_caps(base(), direction, fixed,
                                    preferring_memory_of(fixed, adopt(choices)).release());
}

bool Transform::set_caps(GstCaps* input, GstCaps* output) {
  GST_CAT_DEBUG_OBJECT(category(), element(), "from %s to %s", text_of(input).c_str(),
                       text_of(output).c_str());
  const GstVideoInfo info = video_info_of(input);
  follows_last_frame_ = follows_last_frame_ && gst_video_info_is_equal(&info, &input_info_);
  input_info_ = info;
  output_format_ = BufferFormat::of(output);
  update_latency(GST_CLOCK_TIME_NONE);
  return true;
}

bool Transform::propose_allocation(GstQuery* decided, GstQuery* query) {
  return decided ? memory_.propose_pool(query) : ask_downstream(source_, query);
}

bool Transform::sink_event(GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_STOP) {
    drop_owed_results();
    forget_last_frame();
  }
  if (separates_frames(base()->sinkpad, event)) send_owed_results();
  if (type == GST_EVENT_STREAM_START) follows_last_frame_ = false;
  const auto handle = [&] { return parent_class().sink_event(base(), event); };
  return type == GST_EVENT_CAPS ? with_output_held(handle) : handle();
}

bool Transform::src_event(GstEvent* event) {
  return parent_class().src_event(base(), qos_.observe(adopt(event)).release());
}

bool Transform::query(GstPadDirection direction, GstQuery* query) {
  if (memory_.answer_context_query(query)) return true;
  const auto answer = [&] { return parent_class().query(base(), direction, query); };
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) return with_output_held(answer);
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) send_owed_results();
  if (!answer()) return false;
  qos_.observe(query, latency_);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && direction == GST_PAD_SINK) {
    memory_.choose_offered_memory(base()->sinkpad, query);
  }
  return true;
}

GstFlowReturn Transform::submit_input_buffer(gboolean is_discont, GstBuffer* input) {
  const GstFlowReturn flow = with_output_held(
      [&] { return parent_class().submit_input_buffer(base(), is_discont, input); });
  if (flow != GST_FLOW_NOT_NEGOTIATED) return flow;
  if (const Ref<GstCaps> caps = adopt(gst_pad_get_current_caps(base()->sinkpad))) {
    post(GST_MESSAGE_ERROR,
         refusal_of(adopt(transform_caps(GST_PAD_SINK, caps.get(), nullptr)).get()));
  }
  return flow;
}

GstFlowReturn Transform::generate_output(GstBuffer** output) {
  Ref<GstBuffer> input = adopt(std::exchange(base()->queued_buf, nullptr));
  if (!input) return GST_FLOW_OK;
  Ref<GstBuffer> result;
  const GstFlowReturn flow = guard([&] { return generate(std::move(input), result); });
  if (flow != GST_FLOW_OK) drop_owed_results();
  *output = result.release();
  return flow;
}

GstFlowReturn Transform::generate(Ref<GstBuffer> input, Ref<GstBuffer>& output) {
  const GstSegment& segment = base()->segment;
  const bool interlaced = is_interlaced(input.get(), input_info_);
  if (std::exchange(was_interlaced_, interlaced) != interlaced ||
      GST_BUFFER_IS_DISCONT(input.get())) {
    send_owed_results();
  }
  if (is_break(segment, input.get())) follows_last_frame_ = false;
  if (drop_if_late(segment, input.get())) {
    send_owed_results();
    return GST_FLOW_OK;
  }
  apply_settings(segment, input.get());
  update_latency(GST_BUFFER_DURATION(input.get()));

  if (output_ == Output::meta) {
    output = writable(std::move(input));
    return transform(output.get(), output.get());
  }
  owed_.push_back(adopt(gst_buffer_copy_region(input.get(), GST_BUFFER_COPY_METADATA, 0, -1)));
  if (kept_from_input() != KeptFromInput::format) {
    GST_BUFFER_FLAG_UNSET(owed_.back().get(), kFieldFlags);
  }
  const GstFlowReturn flow = std::ssize(owed_) > delay() ? next_output(output) : GST_FLOW_OK;
  return flow == GST_FLOW_OK ? transform(input.get(), output.get()) : flow;
}

GstFlowReturn Transform::transform(GstBuffer* input, GstBuffer* output) {
  return work_on(input, input_info_, output, std::bind_front(&Transform::process, this));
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

// What stops downstream from taking these stops it from taking the next frame, and upstream hears
// of it then.
void Transform::send_owed_results() {
  const auto send_next = [&] {
    Ref<GstBuffer> output;
    if (const GstFlowReturn flow = next_output(output); flow != GST_FLOW_OK) return flow;
    {
      Target target(output_, output.get(), output_format_.value(), memory_);
      drain(target);
    }
    return gst_pad_push(source_, output.release());
  };
  while (!owed_.empty()) {
    if (guard(send_next) != GST_FLOW_OK) drop_owed_results();
  }
  after_draining();
}

void Transform::drop_owed_results() {
  follows_last_frame_ = false;
  owed_.clear();
}

void Transform::update_latency(GstClockTime frame_duration) {
  GstClockTime time = 0;
  if (input_info_.fps_n > 0) {
    time =
        gst_util_uint64_scale_int_ceil(delay() * GST_SECOND, input_info_.fps_d, input_info_.fps_n);
  } else {
    // It only grows, since each change makes the whole pipeline work out its latency again.
    if (GST_CLOCK_TIME_IS_VALID(frame_duration)) {
      longest_frame_ = std::max(longest_frame_, frame_duration);
    }
    time = delay() * (longest_frame_ > 0 ? longest_frame_ : kAssumedFrameTime);
  }
  if (latency_.exchange(time) != time) {
    gst_element_post_message(element(), gst_message_new_latency(GST_OBJECT(element())));
  }
}

}  // namespace cellmat
