#include "gst-plugins/support/harness.h"

#include <stdexcept>

namespace cellmat::testing {
namespace {

GstEvent* numbered(GstEvent* event, guint32 seqnum) {
  gst_event_set_seqnum(event, seqnum);
  return event;
}

GstEvent* segment_from_zero() {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  return gst_event_new_segment(&segment);
}

}  // namespace

GstFlowReturn Harness::Feed::push(const Video& video, GstClockTime time, GstBufferFlags flags) {
  const Ref<GstCaps> current = adopt(gst_pad_get_current_caps(harness->srcpad));
  if (!current || !gst_caps_is_equal(current.get(), video.caps())) {
    send(gst_event_new_caps(video.caps()));
  }
  if (!adopt(gst_pad_get_sticky_event(harness->srcpad, GST_EVENT_SEGMENT, 0))) {
    send(segment_from_zero());
  }
  GstBuffer* buffer = gst_buffer_copy(video.buffer());
  GST_BUFFER_PTS(buffer) = time;
  GST_BUFFER_DURATION(buffer) = duration;
  GST_BUFFER_FLAG_SET(buffer, flags);
  return gst_harness_push(harness, buffer);
}

bool Harness::Feed::send(GstEvent* event) { return gst_harness_push_event(harness, event); }

void Harness::Feed::flush(guint32 seqnum) {
  send(numbered(gst_event_new_flush_start(), seqnum));
  send(numbered(gst_event_new_flush_stop(TRUE), seqnum));
}

Harness::Harness(const std::string& description, bool with_density) {
  const Ref<GstElement> made =
      adopt(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(description.c_str(), nullptr))));
  gst_element_set_bus(made.get(), bus_.get());
  const bool is_stereo = description.starts_with("dlsstereo");
  main.harness = gst_harness_new_with_element(made.get(), is_stereo ? "sink_left" : "sink", "src");
  if ((is_stereo && description.find("packing=") == std::string::npos) || with_density) {
    side.harness = gst_harness_new_with_element(made.get(),
                                                is_stereo ? "sink_right" : "sink_density", nullptr);
  }
}

Harness::~Harness() {
  gst_bus_set_flushing(bus_.get(), TRUE);  // Its messages hold references to the element.
  if (side.harness) gst_harness_teardown(side.harness);
  gst_harness_teardown(main.harness);
}

void Harness::set(const char* property, const char* value) {
  gst_util_set_object_arg(G_OBJECT(element()), property, value);
}

void Harness::accept_only(const std::string& caps) {
  gst_harness_set_sink_caps_str(main.harness, caps.c_str());
}

Video Harness::process(const Video& video, const Video& other) {
  main.push(video, next_time_);
  if (side.harness) side.push(other, next_time_);
  next_time_ += kFrameTime;
  return pull();
}

Video Harness::process_scene(const Video& first, const Video& second) {
  if (side.harness) return process(first, second);
  process(first);
  return process(second);
}

Video Harness::pull() {
  Ref<GstBuffer> buffer = adopt(gst_harness_pull(main.harness));
  if (!buffer) {
    throw std::runtime_error("no frame came. " + next_complaint(bus_.get(), GST_MESSAGE_ERROR, 0));
  }
  return {adopt(gst_pad_get_current_caps(main.harness->sinkpad)), std::move(buffer)};
}

Ref<GstEvent> Harness::wait_for(GstEventType type) {
  Ref<GstEvent> event;
  do {
    event.reset(gst_harness_pull_event(main.harness));
  } while (event && GST_EVENT_TYPE(event.get()) != type);
  return event;
}

}  // namespace cellmat::testing
