// Seeks for an aggregator with a main input and an optional side input.
//
// GstAggregator stops its task when a flushing seek arrives, and starts it again once every input
// has flushed. If one input cannot seek, as a camera or a still image cannot, that never happens.
// Here the task stops only when an input does flush, and an input that refuses is ended.
#pragma once

#include <gst/gst.h>

#include <array>
#include <atomic>

#include "common/ref.h"

namespace cellmat {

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
