#include "common/element.h"

#include <new>
#include <utility>

#include "cellular/error.h"
#include "common/ref.h"

namespace cellmat {
namespace {

GQuark element_quark() {
  static const GQuark quark = g_quark_from_static_string("cellmat-element");
  return quark;
}

void post(GstElement* element, GstMessageType type, const Failure& failure) {
  gst_element_message_full(element, type, failure.domain, failure.code, g_strdup(failure.what()),
                           nullptr, failure.file, "", failure.line);
}

void require_supported_caps(GstPad* pad, GstEvent* caps_event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(caps_event, &caps);
  const Ref<GstCaps> supported = adopt(gst_pad_get_pad_template_caps(pad));
  if (gst_caps_can_intersect(caps, supported.get())) return;
  const Ref<GstCaps> deinterlaced = adopt(gst_caps_copy(caps));
  gst_caps_set_simple(deinterlaced.get(), "interlace-mode", G_TYPE_STRING, "progressive", nullptr);
  const bool is_interlaced = gst_caps_can_intersect(deinterlaced.get(), supported.get());
  throw Failure(
      GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      std::string("unsupported format on ") + GST_PAD_NAME(pad) + ": " + text_of(caps) +
          (is_interlaced ? "; put deinterlace before it" : "; put videoconvert before it"));
}

GstClockTime running_time_of(const GstSegment& segment, GstClockTime pts) {
  if (segment.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time(&segment, GST_FORMAT_TIME, pts);
}

// The sign and size of the running time, outside the segment too.
std::pair<int, guint64> place_of(const GstSegment& segment, GstClockTime pts) {
  if (segment.format != GST_FORMAT_TIME) return {};
  guint64 size = 0;
  const int sign = gst_segment_to_running_time_full(&segment, GST_FORMAT_TIME, pts, &size);
  return {size == 0 ? 1 : sign, size};
}

GstClockTime stream_time_of(const GstSegment& segment, const GstBuffer* frame) {
  if (segment.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame));
}

}  // namespace

void Element::attach(GstElement* element, GstDebugCategory* category) {
  element_ = element;
  category_ = category;
  g_object_set_qdata_full(G_OBJECT(element), element_quark(), this,
                          [](gpointer self) { delete static_cast<Element*>(self); });
  source_ = adopt(gst_element_get_static_pad(element, "src")).get();  // The element keeps it.
  set_up_pads();
}

Element* Element::attached_to(gpointer element) {
  return static_cast<Element*>(g_object_get_qdata(G_OBJECT(element), element_quark()));
}

void Element::set_active_backend(cellular::Backend backend) {
  if (active_backend_.exchange(backend) == backend) return;
  GST_CAT_INFO_OBJECT(category_, element_, "active backend: %s",
                      std::string(cellular::name_of(backend)).c_str());
  g_object_notify(G_OBJECT(element_), "active-backend");
}

// Both make the source pad flush before they wait for the streaming thread. It also does while the
// element starts.
bool Element::should_stop() const {
  return is_at_work_ && (g_atomic_int_get(&GST_OBJECT_FLAGS(source_)) & GST_PAD_FLAG_FLUSHING) != 0;
}

void Element::renegotiate() const {
  const auto reconfigure = [](GstElement* /*element*/, GstPad* pad, gpointer /*data*/) {
    if (GST_PAD_IS_SRC(pad)) {
      gst_pad_mark_reconfigure(pad);
    } else {
      gst_pad_push_event(pad, gst_event_new_reconfigure());
    }
    return gboolean{TRUE};
  };
  gst_element_foreach_pad(element_, reconfigure, nullptr);
}

void Element::post_error(const Failure& failure) const {
  GST_CAT_ERROR_OBJECT(category_, element_, "%s", failure.what());
  post(element_, GST_MESSAGE_ERROR, failure);
}

void Element::post_warning(const Failure& failure) const {
  GST_CAT_WARNING_OBJECT(category_, element_, "%s", failure.what());
  post(element_, GST_MESSAGE_WARNING, failure);
}

Failure Element::current_failure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const cellular::InvalidArgument& error) {
    return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, error.what()};
  } catch (const cellular::FileError& error) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, error.what()};
  } catch (const cellular::BackendError& error) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, error.what()};
  } catch (const std::bad_alloc&) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT, "out of memory"};
  } catch (const std::exception& error) {
    return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, error.what()};
  }
}

// Properties are set one at a time, so a running stream may meet a mix that nobody meant.
void Element::try_settings() {
  try {
    configure();
    refusal_.clear();
  } catch (const cellular::InvalidArgument& error) {
    keep_last_settings({GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what()});
  } catch (const cellular::BackendError&) {
    keep_last_settings(current_failure());
  }
}

void Element::keep_last_settings(Failure refusal) {
  if (stats().processed == 0) throw refusal;
  if (std::exchange(refusal_, refusal.what()) == refusal.what()) return;
  post_warning({refusal.domain, refusal.code, "keeping the last settings: " + refusal_});
}

void Element::apply_settings(const GstSegment& segment, const GstBuffer* frame) {
  const GstClockTime time = stream_time_of(segment, frame);
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(element_), time);
  try_settings();
}

bool Element::is_break(const GstSegment& segment, const GstBuffer* frame) {
  const GstSegment last_segment = std::exchange(last_segment_, segment);
  const GstClockTime last_pts = std::exchange(last_pts_, GST_BUFFER_PTS(frame));
  if (!GST_CLOCK_TIME_IS_VALID(last_pts)) return GST_BUFFER_IS_DISCONT(frame);
  // A seek with no flush may set no flag, but it moves the stream along the running time.
  if (place_of(segment, last_pts) != place_of(last_segment, last_pts)) return true;
  if (!GST_BUFFER_IS_DISCONT(frame)) return false;

  // videoconvert and its kind mark the frame after those that they drop for being late. Taking that
  // for a break would leave an element that cannot keep up with no two frames in a row.
  const GstClockTime step = std::abs(GST_CLOCK_DIFF(last_pts, GST_BUFFER_PTS(frame)));
  const bool none_is_missing =
      GST_BUFFER_DURATION_IS_VALID(frame) && step < GST_BUFFER_DURATION(frame) * 3 / 2;
  return none_is_missing || !qos_.explains_gap(running_time_of(segment, last_pts),
                                               running_time_of(segment, GST_BUFFER_PTS(frame)));
}

bool Element::drop_if_late(const GstSegment& segment, const GstBuffer* frame) {
  const GstClockTime time = running_time_of(segment, GST_BUFFER_PTS(frame));
  const std::optional<Qos::Lateness> lateness = qos_.lateness(time);
  if (!drops_late_frames || !lateness) {
    qos_.note_taken(time, GST_BUFFER_DURATION(frame));
    return false;
  }
  GST_CAT_DEBUG_OBJECT(category_, element_, "dropping the late frame at %" GST_TIME_FORMAT,
                       GST_TIME_ARGS(GST_BUFFER_PTS(frame)));
  stats_.update([](Stats& stats) { ++stats.dropped; });
  const Stats now = stats();
  GstMessage* message =
      gst_message_new_qos(GST_OBJECT(element_), FALSE, time, stream_time_of(segment, frame),
                          GST_BUFFER_PTS(frame), GST_BUFFER_DURATION(frame));
  constexpr int kFullQuality = 1'000'000;
  gst_message_set_qos_values(message, lateness->jitter, lateness->proportion, kFullQuality);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, now.processed, now.dropped);
  gst_element_post_message(element_, message);
  return true;
}

GstFlowReturn Element::measure(const GstBuffer* frame, const std::function<void()>& work) {
  const GstClockTime start = gst_util_get_timestamp();
  is_at_work_ = true;
  try {
    work();
  } catch (const cellular::Stopped&) {
    is_at_work_ = false;
    return GST_FLOW_FLUSHING;
  }
  is_at_work_ = false;
  const GstClockTime time = gst_util_get_timestamp() - start;
  GST_CAT_LOG_OBJECT(category_, element_, "the frame at %" GST_TIME_FORMAT " took %.2f ms",
                     GST_TIME_ARGS(GST_BUFFER_PTS(frame)), static_cast<double>(time) / GST_MSECOND);
  stats_.update([&](Stats& stats) { stats.add_frame(time); });
  if (qos_.note_work(time)) {
    gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
  }
  return GST_FLOW_OK;
}

void Element::count_unpaired() {
  stats_.update([](Stats& stats) { ++stats.unpaired; });
}

void Element::report(Findings findings) {
  stats_.update([&](Stats& stats) { stats.findings = std::move(findings); });
}

void Element::forget_times() {
  qos_.reset();
  last_pts_ = GST_CLOCK_TIME_NONE;
}

bool Element::start() noexcept {
  const bool started = guard(false, [this] {
    stats_.update([](Stats& stats) { stats = {}; });
    is_at_work_ = false;
    forget_times();
    try_settings();
    return true;
  });
  if (!started) stop();
  return started;
}

bool Element::stop() noexcept {
  return guard(false, [this] {
    release();
    sharing_.release();
    set_active_backend(cellular::Backend::automatic);
    return true;
  });
}

void Element::report_unsupported_caps(GstPad* pad) {
  const auto probe = [](GstPad* probed, GstPadProbeInfo* info, gpointer self) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
    return static_cast<Element*>(self)->guard(GST_PAD_PROBE_OK, [&] {
      require_supported_caps(probed, event);
      return GST_PAD_PROBE_OK;
    });
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, probe, this, nullptr);
}

}  // namespace cellmat
