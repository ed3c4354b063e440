#include "superpixels/pieces.h"

#include "runtime/workspace.h"

namespace cellular {

FindPieces FindPieces::make(Workspace& workspace, const Samples& samples,
                            Plane<const int16_t> winners) {
  const size_t pixels = static_cast<size_t>(winners.width) * winners.height;
  return {samples,
          winners,
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<int32_t>(ceil_div(winners.width, kSpanWidth) * winners.height),
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<PixelTally>(pixels),
          workspace.array<Contact>(2 * pixels),
          workspace.array<GraphSize>(1)};
}

}  // namespace cellular
