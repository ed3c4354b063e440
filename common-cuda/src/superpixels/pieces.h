// The region graph: the connected pieces of the clusters, and which of them touch.
#pragma once

#include "runtime/lanes/scan_scratch.h"
#include "superpixels/tallies.h"

namespace cellular {

class Workspace;

/// Two pieces that touch.
struct alignas(8) Contact {
  int32_t first;
  int32_t second;
};

struct GraphSize {
  static constexpr int kContactsForAPiece = 4;
  int32_t pieces;
  int32_t contacts;
};

/// Numbers the 4-connected pieces of `winners` in raster order; each pixel with kNoLabel is a
/// piece. Lists each pair of pieces that touch at least once, in no order. The grid is one team.
/// If `size` comes out above `room`, it is all that was found, and may still be too low.
struct FindPieces {
  using Shape = Teams<ScanScratch, 32>;
  Samples samples;
  Plane<const int16_t> winners;
  Plane<int32_t> numbers;  ///< Scratch of the same size and pitch as `pieces`.
  int32_t* span_counts;    ///< Scratch: one for each kSpanWidth pixels of each row.
  Plane<int32_t> pieces;
  PixelTally* tallies;
  Contact* contacts;
  GraphSize* size;
  GraphSize room;  ///< In `tallies` and `contacts`.

  bool holds(GraphSize graph) const {
    return graph.pieces <= room.pieces && graph.contacts <= room.contacts;
  }

  /// With room for that many pieces, and for the contacts that they usually have.
  static FindPieces make(Workspace& workspace, const Samples& samples, Plane<const int16_t> winners,
                         int most_pieces = INT32_MAX);
};

/// Divides the clusters along a grid of squares. An item is a pixel.
struct CutIntoSquares {
  using Shape = Items<2>;
  Plane<int16_t> winners;
  int side;
};

/// Gives each square to the cluster of its first pixel. An item is a square.
struct CoarsenClusters {
  using Shape = Items<4>;
  Plane<int16_t> winners;
  int side;
};

}  // namespace cellular
