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

}  // namespace

void Transform::override_virtual_functions(gpointer klass) {
  GstBaseTransformClass& table = *GST_BASE_TRANSFORM_CLASS(klass);
  table.start = [](GstBaseTransform* base) -> gboolean {
    self_of(base).follows_ = false;
    return self_of(base).start();
  };
  table.stop = [](GstBaseTransform* base) -> gboolean { return self_of(base).stop(); };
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
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) self_of(base).follows_ = false;
    return parent_class().sink_event(base, event);
  };
  table.transform = [](GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
    return self_of(base).guard(GST_FLOW_ERROR, [&] {
      self_of(base).transform(input, output);
      return GST_FLOW_OK;
    });
  };
}

void Transform::set_up_pads() { report_unsupported_caps(GST_BASE_TRANSFORM_SINK_PAD(element())); }

void Transform::set_caps(const GstCaps* input, const GstCaps* output) {
  GST_CAT_DEBUG_OBJECT(category(), element(), "from %s to %s", text_of(input).c_str(),
                       text_of(output).c_str());
  const GstVideoInfo info = video_info_of(input);
  follows_ = follows_ && gst_video_info_is_equal(&info, &input_info_);
  input_info_ = info;
  output_format_ = BufferFormat::of(output);
}

void Transform::transform(GstBuffer* input, GstBuffer* output) {
  GST_CAT_LOG_OBJECT(category(), element(), "frame at %" GST_TIME_FORMAT,
                     GST_TIME_ARGS(GST_BUFFER_PTS(input)));
  apply_settings();
  const bool follows = std::exchange(follows_, true) && !GST_BUFFER_IS_DISCONT(input);
  process(Frame(input, input_info_, GST_MAP_READ), follows, output, output_format_);
}

}  // namespace cellmat
