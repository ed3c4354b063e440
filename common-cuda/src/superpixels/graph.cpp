// The memory of the region graph, and of merging it.
#include <cmath>

#include "runtime/workspace.h"
#include "superpixels/merging.h"

namespace cellular {

FindPieces FindPieces::make(Workspace& workspace, const Samples& samples, Plane<int16_t> winners,
                            int least, int most, bool may_coarsen) {
  const int pixels = winners.width * winners.height;
  const int side = max(static_cast<int>(std::sqrt(pixels / least)) / 2, 1);
  const int squares = ceil_div(winners.width, side) * ceil_div(winners.height, side);
  const int pieces = clamp(most, squares, pixels);
  const GraphSize room{pieces, min(GraphSize::kContactsPerPiece * pieces, 2 * pixels)};
  return {samples,
          winners,
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<int32_t>(ceil_div(winners.width, kSpanWidth) * winners.height),
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<PixelTally>(room.pieces),
          workspace.array<Contact>(room.contacts),
          workspace.array<GraphSize>(1),
          room,
          least,
          side,
          may_coarsen ? 1 : 0};
}

MergePieces MergePieces::make(Workspace& workspace, const FindPieces& graph, int count,
                              const MergeRule& rule) {
  const int room = graph.room.pieces;
  auto* const labels = workspace.array<int32_t>(room);
  return {graph.size,
          graph.tallies,
          graph.contacts,
          rule,
          count,
          {labels, workspace.array<Moments>(count), workspace.array<Moments>(1)},
          workspace.array<Sums>(room),
          workspace.array<Node>(room),
          workspace.array<int32_t>(room),
          workspace.array<uint64_t>(room),
          labels,
          graph.numbers.data};
}

}  // namespace cellular
