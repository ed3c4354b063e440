#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <cstdint>

namespace cellmat {

/// The `stats` property: what an element has done since it started.
struct Stats {
  std::uint64_t processed = 0;
  std::uint64_t dropped = 0;   ///< For being late.
  std::uint64_t unpaired = 0;  ///< Views that had no partner.
  GstClockTime total_time = 0;
  GstClockTime last_time = 0;
  GstClockTime max_time = 0;

  void add_frame(GstClockTime time) {
    ++processed;
    total_time += time;
    last_time = time;
    max_time = std::max(max_time, time);
  }

  /// The caller owns it.
  GstStructure* describe() const {
    return gst_structure_new("application/x-cellmat-stats", "processed", G_TYPE_UINT64, processed,
                             "dropped", G_TYPE_UINT64, dropped, "unpaired", G_TYPE_UINT64, unpaired,
                             "total-time", G_TYPE_UINT64, total_time, "last-time", G_TYPE_UINT64,
                             last_time, "max-time", G_TYPE_UINT64, max_time, nullptr);
  }
};

}  // namespace cellmat
