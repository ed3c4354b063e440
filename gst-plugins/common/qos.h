// Quality of service: what the sink's reports say of the frames that are still to come.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <optional>

#include "common/locked.h"

namespace cellmat {

class Qos {
 public:
  struct Lateness {
    GstClockTimeDiff jitter;
    double proportion;
  };

  /// On any thread, with each upstream event.
  void observe(GstEvent* event);
  /// On any thread, with each query that upstream has answered.
  void observe(GstQuery* query);

  // The rest is for the streaming thread. Times are running times.

  void note_work(GstClockTime duration);

  /// Empty if a frame can still reach the sink in time.
  std::optional<Lateness> lateness(GstClockTime time) const;

  /// Whether the frames from `start` to `end` were reported late, so that an element upstream may
  /// have dropped them.
  bool explains_gap(GstClockTime start, GstClockTime end) const;

  /// After a flush, and on starting.
  void reset();

 private:
  struct Report {
    GstClockTime earliest = GST_CLOCK_TIME_NONE;
    double proportion = 1;
    bool was_late = false;
  };

  Locked<Report> report_;
  std::atomic<bool> is_live_ = false;
  GstClockTime last_work_ = 0;
  GstClockTime expected_work_ = 0;
};

}  // namespace cellmat
