#pragma once

#include <gst/video/video.h>

#include <atomic>

namespace cellmat {

/// For a stream that has neither a frame rate nor durations.
inline constexpr GstClockTime kAssumedFrameTime = GST_SECOND / 25;

/// To a latency query that upstream has answered.
void add_latency(GstQuery* query, GstClockTime time);

/// The time that an element adds by holding frames back.
class Latency {
 public:
  /// Called on the streaming thread. Tells the pipeline if the time has changed.
  void update(GstElement* element, int frames, const GstVideoInfo& info,
              GstClockTime buffer_duration = GST_CLOCK_TIME_NONE);

  /// Called on any thread, with a latency query that upstream has answered.
  void add_to(GstQuery* query) const { add_latency(query, time_); }

  void reset();

 private:
  std::atomic<GstClockTime> time_ = 0;
  GstClockTime longest_frame_ = 0;  ///< Of a stream whose rate varies.
};

}  // namespace cellmat
