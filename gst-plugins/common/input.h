// The two inputs of an Aggregator: what comes from each, and seeks that go to both.
#pragma once

#include <gst/base/gstaggregator.h>

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "common/frames.h"

namespace cellmat {

/// Longer than any stream, and safe to add to a time.
inline constexpr GstClockTimeDiff kForever = G_MAXINT64 / 2;

/// A buffer, with what was known of its stream when it arrived.
struct QueuedBuffer {
  Ref<GstBuffer> buffer;
  GstVideoInfo info;
  /// Its start in running time; negative before the segment.
  std::optional<GstClockTimeDiff> time;
  /// The buffer's, or else the frame rate's, or else the usual step of the timestamps.
  GstClockTimeDiff duration;
  bool closes_segment = false;  ///< It is the gap from `new_closing_gap`.

  /// GstAggregator turns a GAP event into an empty buffer.
  bool is_gap() const;
  Frame map(FrameMemory& memory) const {
    return {buffer.get(), info, GST_MAP_READ, &memory, Fields::first};
  }
};

/// One input, as the streaming thread sees it.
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
  std::optional<QueuedBuffer> peek(GstAggregatorPad* pad);

 private:
  GstClockTimeDiff duration_of(const GstBuffer* buffer);

  Ref<GstCaps> caps_;
  GstVideoInfo info_{};
  GstSegment segment_{};
  guint32 seek_number_ = GST_SEQNUM_INVALID;
  bool is_closed_ = false;  ///< The last event was a closing gap.
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
  std::vector<GstClockTimeDiff> steps_;  ///< Between the last few timestamps.
};

/// GstAggregator stops its task when a flushing seek arrives, and starts it again once every input
/// has flushed. If one input cannot seek, as a camera or a still image cannot, that never happens.
/// Here the task stops only when an input does flush, and an input that refuses is ended.
class Seeker {
 public:
  /// The main pad, then the side pad or null.
  using Pads = std::array<GstPad*, 2>;

  /// Sends a seek upstream. If it returns false, the stream goes on undisturbed.
  bool seek(const Pads& pads, Ref<GstEvent> event);

  /// Notes a flush-start on `pad`. Returns the other pad if that must now start flushing too.
  GstPad* flush_started(const Pads& pads, GstPad* pad, guint32 seqnum);

 private:
  std::atomic<guint32> seek_seqnum_ = GST_SEQNUM_INVALID;
  std::atomic<bool> accepted_ = false;  ///< The answer to that seek.
  /// For each pad, the last flush that came from upstream.
  std::array<std::atomic<guint32>, 2> flush_seqnums_{};
};

}  // namespace cellmat
