// Quality of service: what the sink's reports say of the frames that are still to come.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <optional>

#include "common/locked.h"
#include "common/ref.h"

namespace cellmat {

class Qos {
 public:
  struct Lateness {
    GstClockTimeDiff jitter;
    double proportion;
  };

  /// On any thread, with each upstream event. Returns the one to pass on.
  Ref<GstEvent> observe(Ref<GstEvent> event);
  /// On any thread, with each query that upstream has answered. It adds the allowance to a
  /// latency.
  void observe(GstQuery* query);

  bool is_live() const { return is_live_; }

  // The rest is for the streaming thread. Times are running times.

  /// Returns whether the allowance has changed, so that the pipeline must work out its latency
  /// again. That is the time for a frame's work, once a live pipeline has proved too short of it.
  bool note_work(GstClockTime duration);
  /// For a frame that is not dropped.
  void note_taken(GstClockTime time, GstClockTime duration);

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
  std::atomic<GstClockTime> allowance_ = 0;
  std::atomic<GstClockTime> granted_ = 0;  ///< The allowance that the pipeline has heard of.
  std::atomic<GstClockTime> frame_time_ = 0;
  GstClockTime busy_until_ = 0;
  GstClockTime last_work_ = 0;
  std::atomic<GstClockTime> expected_work_ = 0;
};

}  // namespace cellmat
