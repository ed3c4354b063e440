#include "common/qos.h"

#include <algorithm>

namespace cellmat {
namespace {

// In a QoS event: the time that this plugin's elements between here and the sink need for a frame.
constexpr const char* kWorkField = "cellmat-work";

// A video sink shows a frame that is this late, so a smaller change is not worth a new latency.
constexpr GstClockTimeDiff kLeastLatencyChange = 5 * GST_MSECOND;

}  // namespace

Ref<GstEvent> Qos::observe(Ref<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_QOS) return event;
  GstQOSType type{};
  double proportion = 1;
  GstClockTimeDiff jitter = 0;
  GstClockTime time = 0;
  gst_event_parse_qos(event.get(), &type, &proportion, &jitter, &time);
  guint64 work = 0;
  gst_structure_get_uint64(gst_event_get_structure(event.get()), kWorkField, &work);
  work += planned_work();
  // Twice, as other elements' work may make the next frame as late again.
  const GstClockTimeDiff delay = 2 * std::max<GstClockTimeDiff>(jitter, 0);
  report_.set({GST_CLOCK_TIME_IS_VALID(time) ? time + jitter : time, proportion,
               jitter > 0 && type != GST_QOS_TYPE_THROTTLE, work > 0 ? time + delay + work : 0});
  if (work == 0) return event;
  event.reset(gst_event_make_writable(event.release()));
  gst_structure_set(gst_event_writable_structure(event.get()), kWorkField, G_TYPE_UINT64, work,
                    nullptr);
  return event;
}

void Qos::observe(GstQuery* query, GstClockTime held_back) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return;
  gboolean is_live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &is_live, &least, &most);
  is_live_ = is_live;
  const GstClockTime added = held_back + (announced_work_latency_ = work_latency_.load());
  gst_query_set_latency(query, is_live, least + added,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + added : most);
}

bool Qos::note_work_time(GstClockTime duration) {
  // The lesser of two, since a frame that allocates or is preempted says nothing of the next.
  expected_work_ = std::min(duration, last_work_);
  const bool is_too_short =
      is_live_ && report_.snapshot().was_late && expected_work_ * 5 / 4 > work_latency_;
  const bool is_too_long = std::max(duration, last_work_) * 4 < work_latency_;
  last_work_ = duration;
  const GstClockTime needed = expected_work_ * 3 / 2;
  if (!is_too_short && !is_too_long) return false;
  if (std::abs(GST_CLOCK_DIFF(work_latency_.load(), needed)) < kLeastLatencyChange) return false;
  work_latency_ = needed;
  return true;
}

// A margin would halve the rate of an element that can just keep up.
GstClockTime Qos::planned_work() const {
  const GstClockTime work = expected_work_;
  return std::min<GstClockTime>(work < frame_time_ ? work : work * 5 / 4, announced_work_latency_);
}

// Before a queue, the sink's reports are of frames that are long gone.
void Qos::note_frame_taken(GstClockTime time, GstClockTime duration) {
  frame_time_ = GST_CLOCK_TIME_IS_VALID(duration) ? duration : kAssumedFrameTime;
  const GstClockTime work = planned_work();
  busy_until_ = work > 0 && GST_CLOCK_TIME_IS_VALID(time) ? time + work : 0;
}

std::optional<Qos::Lateness> Qos::lateness(GstClockTime time) const {
  const Report report = report_.snapshot();
  if (!GST_CLOCK_TIME_IS_VALID(time) || !GST_CLOCK_TIME_IS_VALID(report.earliest)) return {};
  // An element that has fallen behind skips to a frame that it can finish in time. A live source
  // has such a frame only as far as the latency allows for the work.
  const GstClockTime earliest =
      is_live_ ? std::max({report.earliest, report.earliest_to_start, busy_until_})
               : report.earliest + (report.was_late ? expected_work_.load() : 0);
  if (time >= earliest) return {};
  return Lateness{GST_CLOCK_DIFF(time, earliest), report.proportion};
}

bool Qos::explains_gap(GstClockTime start, GstClockTime end) const {
  const Report report = report_.snapshot();
  const GstClockTime earliest = std::max(report.earliest, report.earliest_to_start);
  return GST_CLOCK_TIME_IS_VALID(earliest) && GST_CLOCK_TIME_IS_VALID(end) && start < end &&
         start < earliest;
}

void Qos::reset() {
  report_.set({});
  busy_until_ = last_work_ = expected_work_ = work_latency_ = announced_work_latency_ = 0;
}

}  // namespace cellmat
