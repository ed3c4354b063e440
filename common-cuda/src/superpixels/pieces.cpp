#include "superpixels/pieces.h"

#include "runtime/workspace.h"

namespace cellular {

FindPieces FindPieces::make(Workspace& workspace, const Samples& samples,
                            Plane<const int16_t> winners, int most_pieces) {
  const int pixels = winners.width * winners.height;
  const int pieces = min(most_pieces, pixels);
  const GraphSize room{pieces, min(GraphSize::kContactsForAPiece * pieces, 2 * pixels)};
  return {samples,
          winners,
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<int32_t>(ceil_div(winners.width, kSpanWidth) * winners.height),
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<PixelTally>(room.pieces),
          workspace.array<Contact>(room.contacts),
          workspace.array<GraphSize>(1),
          room};
}

}  // namespace cellular
