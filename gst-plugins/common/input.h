// One input of an aggregator, as its streaming thread sees it.
#pragma once

#include <gst/base/gstaggregator.h>
#include <gst/video/video.h>

#include <optional>
#include <vector>

#include "common/frames.h"
#include "common/ref.h"

namespace cellmat {

/// Longer than any stream, and safe to add to a time.
inline constexpr GstClockTimeDiff kForever = G_MAXINT64 / 2;

/// A buffer, with what was known of its stream when it arrived.
struct Arrival {
  Ref<GstBuffer> buffer;
  GstVideoInfo info;
  std::optional<GstClockTimeDiff>
      time;  ///< Its start in running time; negative before the segment.
  /// The buffer's, or else the frame rate's, or else the usual step of the timestamps.
  GstClockTimeDiff duration;
  bool closes_segment = false;  ///< It is the gap from `new_closing_gap`.

  /// GstAggregator turns a GAP event into an empty buffer.
  bool is_gap() const;
  Frame map(GpuSharing& sharing) const {
    return {buffer.get(), info, GST_MAP_READ, &sharing, Fields::first};
  }
};

class Input {
 public:
  Input() { gst_segment_init(&segment_, GST_FORMAT_TIME); }

  /// A gap that stands for the time from the end of a segment seek to the next one.
  static GstEvent* new_closing_gap();

  /// Takes note of caps, segments and gaps, in stream order. Returns whether the caps have changed.
  bool observe(GstEvent* event);

  const GstSegment& segment() const { return segment_; }
  /// The sequence number of the segment, which is that of its seek.
  guint32 seek_number() const { return seek_number_; }
  /// Null until there are some.
  GstCaps* caps() const { return caps_.get(); }

  /// By the frame rate, or a guess.
  GstClockTimeDiff frame_time() const;

  /// The next buffer on `pad`, which stays queued.
  std::optional<Arrival> peek(GstAggregatorPad* pad);

 private:
  std::optional<GstClockTimeDiff> running_time(GstClockTime timestamp) const;
  GstClockTimeDiff duration_of(const GstBuffer* buffer);

  Ref<GstCaps> caps_;
  GstVideoInfo info_{};
  GstSegment segment_{};
  guint32 seek_number_ = GST_SEQNUM_INVALID;
  bool is_closed_ = false;  ///< The last event was a closing gap.
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
  std::vector<GstClockTimeDiff> steps_;  ///< Between the last few timestamps.
};

}  // namespace cellmat
