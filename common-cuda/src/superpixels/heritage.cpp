#include "superpixels/heritage.h"

#include <algorithm>
#include <tuple>

#include "runtime/workspace.h"
#include "superpixels/temporal.h"

namespace cellular {

std::span<const int32_t> Heritage::trace(Workspace& workspace, const FindPieces& graph, int count,
                                         Plane<const int16_t> past) {
  // So that a later frame need not grow them.
  ancestors_.reserve(graph.room.pieces);
  overlaps_.reserve(graph.room.pieces);
  auto* const found = workspace.array<int32_t>(graph.room.pieces);

  Executor& executor = workspace.executor();
  executor.fill(found, UINT8_MAX, count * sizeof *found);
  executor.launch(
      FindAncestors{graph.pieces, graph.tallies, past, reinterpret_cast<uint32_t*>(found)},
      grid_of(past));
  ancestors_.resize(count);
  executor.copy(ancestors_.data(), found, count);
  for (int32_t& ancestor : ancestors_) ancestor &= (1 << FindAncestors::kLabelBits) - 1;
  return ancestors_;
}

void Heritage::measure_overlaps(const Merger& merger) {
  overlaps_.clear();
  for (int piece = 0; piece < std::ssize(ancestors_); ++piece)
    overlaps_.push_back({merger.label_of_piece()[piece], ancestors_[piece], merger.area_of(piece)});
  const auto pair = [](const Overlap& o) { return std::pair(o.region, o.ancestor); };
  std::sort(overlaps_.begin(), overlaps_.end(),
            [&](const Overlap& a, const Overlap& b) { return pair(a) < pair(b); });
  size_t kept = 0;
  for (size_t i = 1; i < overlaps_.size(); ++i) {
    if (pair(overlaps_[i]) == pair(overlaps_[kept])) {
      overlaps_[kept].area += overlaps_[i].area;
    } else {
      overlaps_[++kept] = overlaps_[i];
    }
  }
  overlaps_.resize(kept + 1);
}

std::span<const int32_t> Heritage::bequeath(const Merger& merger) {
  measure_overlaps(merger);
  std::ranges::sort(overlaps_, {},
                    [](const Overlap& o) { return std::tuple(-o.area, o.region, o.ancestor); });
  names_.assign(merger.regions().size(), kNoLabel);
  is_taken_.assign(names_.size(), 0);
  for (const Overlap& overlap : overlaps_) {
    if (names_[overlap.region] != kNoLabel || is_taken_[overlap.ancestor] != 0) continue;
    names_[overlap.region] = overlap.ancestor;
    is_taken_[overlap.ancestor] = 1;
  }
  int32_t unused = 0;
  for (int32_t& name : names_) {
    if (name != kNoLabel) continue;
    while (is_taken_[unused] != 0) ++unused;
    name = unused++;
  }
  return names_;
}

}  // namespace cellular
