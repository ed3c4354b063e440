// Quality of service: what the sink's reports say of the frames that are still to come.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <optional>

#include "common/locked.h"
#include "common/ref.h"

namespace cellmat {

/// For a stream that has neither a frame rate nor durations.
inline constexpr GstClockTime kAssumedFrameTime = GST_SECOND / 25;

class Qos {
 public:
  struct Lateness {
    GstClockTimeDiff jitter;
    double proportion;
  };

  /// On any thread, with each upstream event. Returns the one to pass on.
  Ref<GstEvent> observe(Ref<GstEvent> event);
  /// On any thread, with each query that upstream has answered. To a latency it adds the time for
  /// work, and the time for which the element holds frames back.
  void observe(GstQuery* query, GstClockTime held_back = 0);

  bool is_live() const { return is_live_; }

  // The rest is for the streaming thread. Times are running times.

  /// Returns whether the pipeline must work out its latency again. The element adds the time for a
  /// frame's work to that, once a live pipeline has proved too short of it.
  bool note_work_time(GstClockTime duration);
  /// For a frame that is not dropped.
  void note_frame_taken(GstClockTime time, GstClockTime duration);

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
    /// A live frame that comes before this cannot get through the elements from here on in time.
    GstClockTime earliest_to_start = 0;
  };

  /// What a live frame is taken to need, as far as the latency allows for it.
  GstClockTime planned_work() const;

  Locked<Report> report_;
  std::atomic<bool> is_live_ = false;
  std::atomic<GstClockTime> work_latency_ = 0;
  std::atomic<GstClockTime> announced_work_latency_ = 0;  ///< To the pipeline.
  std::atomic<GstClockTime> frame_time_ = 0;
  GstClockTime busy_until_ = 0;
  GstClockTime last_work_ = 0;
  std::atomic<GstClockTime> expected_work_ = 0;
};

}  // namespace cellmat
