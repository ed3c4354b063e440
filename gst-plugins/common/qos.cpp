#include "common/qos.h"

#include <algorithm>

namespace cellmat {

void Qos::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) != GST_EVENT_QOS) return;
  GstQOSType type{};
  double proportion = 1;
  GstClockTimeDiff jitter = 0;
  GstClockTime time = 0;
  gst_event_parse_qos(event, &type, &proportion, &jitter, &time);
  report_.update([&](Report& report) {
    report = {GST_CLOCK_TIME_IS_VALID(time) ? time + jitter : time, proportion,
              jitter > 0 && type != GST_QOS_TYPE_THROTTLE};
  });
}

void Qos::observe(GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return;
  gboolean is_live = FALSE;
  gst_query_parse_latency(query, &is_live, nullptr, nullptr);
  is_live_ = is_live;
}

// The lesser of two, since a frame that allocates or is preempted says nothing of the next.
void Qos::note_work(GstClockTime duration) {
  expected_work_ = std::min(duration, last_work_);
  last_work_ = duration;
}

std::optional<Qos::Lateness> Qos::lateness(GstClockTime time) const {
  const Report report = report_.snapshot();
  if (!GST_CLOCK_TIME_IS_VALID(time) || !GST_CLOCK_TIME_IS_VALID(report.earliest)) return {};
  // An element that has fallen behind skips to a frame that it can finish in time. A live source
  // has no such frame to give yet, and waiting for one would only lower the rate.
  const GstClockTime earliest =
      report.earliest + (report.was_late && !is_live_ ? expected_work_ : 0);
  if (time >= earliest) return {};
  return Lateness{GST_CLOCK_DIFF(time, earliest), report.proportion};
}

bool Qos::explains_gap(GstClockTime start, GstClockTime end) const {
  const GstClockTime earliest = report_.snapshot().earliest;
  return GST_CLOCK_TIME_IS_VALID(earliest) && GST_CLOCK_TIME_IS_VALID(end) && start < end &&
         start < earliest;
}

void Qos::reset() {
  report_.update([](Report& report) { report = {}; });
  last_work_ = expected_work_ = 0;
}

}  // namespace cellmat
