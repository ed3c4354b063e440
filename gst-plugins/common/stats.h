#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace cellmat {

/// What the core found out about the last frame, as fields of `stats`. Text must be a constant.
using Findings = std::vector<std::pair<const char*, std::variant<int, double, const char*>>>;

/// The `stats` property: what an element has done since it started.
struct Stats {
  std::uint64_t processed = 0;
  std::uint64_t dropped = 0;   ///< For being late.
  std::uint64_t unpaired = 0;  ///< Views that had no partner.
  GstClockTime total_time = 0;
  GstClockTime last_time = 0;
  GstClockTime max_time = 0;
  Findings findings{};

  void add_frame(GstClockTime time) {
    ++processed;
    total_time += time;
    last_time = time;
    max_time = std::max(max_time, time);
  }

  /// The caller owns it.
  GstStructure* describe() const {
    GstStructure* const fields =
        gst_structure_new("application/x-cellmat-stats", "processed", G_TYPE_UINT64, processed,
                          "dropped", G_TYPE_UINT64, dropped, "unpaired", G_TYPE_UINT64, unpaired,
                          "total-time", G_TYPE_UINT64, total_time, "last-time", G_TYPE_UINT64,
                          last_time, "max-time", G_TYPE_UINT64, max_time, nullptr);
    for (const auto& [name, value] : findings) {
      const GType type = std::array{G_TYPE_INT, G_TYPE_DOUBLE, G_TYPE_STRING}[value.index()];
      std::visit(
          [&, field = name](auto each) { gst_structure_set(fields, field, type, each, nullptr); },
          value);
    }
    return fields;
  }
};

}  // namespace cellmat
