// The region graph: the connected pieces of the clusters, and which of them touch.
#pragma once

#include "superpixels/centre.h"

namespace cellular {

class Workspace;

/// Two pieces that touch.
struct alignas(8) Contact {
  int32_t first;
  int32_t second;
};

struct GraphSize {
  static constexpr int kContactsPerPiece = 4;
  int32_t pieces;
  int32_t contacts;
};

/// Numbers the 4-connected pieces of `winners` in raster order; each pixel with kNoLabel is a
/// piece. Lists each pair of pieces that touch at least once, in no order. The grid is one team.
///
/// If there are fewer than `least` pieces, it cuts the clusters along a grid of squares. If there
/// is no room for them, as when noise has shattered the clusters, it gives each square of 2 pixels
/// a side to the cluster of its first pixel, and then each of 4, and so on. If it may not coarsen,
/// `size` then comes out above `room`; it is all that was found, and may still be too low.
struct FindPieces {
  using Shape = Teams<ScanScratch, 32>;
  Samples samples;
  Plane<int16_t> winners;
  Plane<int32_t> numbers;  ///< Scratch of the same size and pitch as `pieces`.
  int32_t* span_counts;    ///< Scratch: one for each kSpanWidth pixels of each row.
  Plane<int32_t> pieces;
  PixelTally* tallies;
  Contact* contacts;
  GraphSize* size;
  GraphSize room;  ///< In `tallies` and `contacts`. It holds those squares alone.
  int least;
  int square_side;  ///< The squares are four times `least`, if there are so many pixels.
  int64_t may_coarsen;

  CELLULAR_INLINE bool holds(GraphSize graph) const {
    return graph.pieces <= room.pieces && graph.contacts <= room.contacts;
  }

  /// With room for `most` pieces, and for the contacts that they usually have.
  static FindPieces make(Workspace& workspace, const Samples& samples, Plane<int16_t> winners,
                         int least = 1, int most = INT32_MAX, bool may_coarsen = false);
};

// The kernels that tie a frame's superpixels to the last frame's, at the level that is clustered.

/// The motion back to the last frame.
struct FlowBack {
  Plane<const float> vectors;  ///< Pairs of u and v, in pixels of `level`.
  int level;
};

/// Moves the last frame's labels along the flow at each pixel's middle, at any level.
struct CarryLabels {
  using Shape = Strips<int32_t>;
  FlowBack flow;
  Plane<const int16_t> full;  ///< The last frame's labels at full size, for a pixel that moves.
  Plane<const int16_t> past;  ///< The same at this level, for one that moves by under half a pixel.
  int level;
  Plane<int16_t> carried;
};

/// Adds each channel to its total. An item is a row, and a layer a channel.
struct SumColours {
  using Shape = Items<200>;
  Plane<const uint8_t> colour;
  int64_t* totals;
};

/// A pixel whose match has another colour was hidden, or has the wrong flow. It takes the label of
/// the likest pixel within kReach of the match, or if none is alike, `none`. The change of the
/// frame's mean colour does not count. An item is a pixel.
struct MendCarriedLabels {
  static constexpr int kLikeColours = 45;  ///< In grey levels, summed over the channels.
  static constexpr int kReach = 3;
  static constexpr int kStepCost = 2;  ///< Is added for each pixel from the match.

  using Shape = Items<5>;
  FlowBack flow;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> past_colour;
  const int64_t* totals;  ///< From SumColours: of this frame, and then of the last.
  Plane<const int16_t> past;
  int level;
  int none;
  Plane<int16_t> carried;
};

/// Divides the clusters along the boundaries of the last frame's superpixels. Two parts get the
/// same winner only by chance, which costs one choice in merging.
struct CutClusters {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> past;
  Plane<int16_t> winners;
};

/// Gives each piece the past label of the pixel nearest to its centre, in the low kLabelBits of its
/// `past_labels`, which start with all their bits set. An item is a pixel.
struct FindPastLabels {
  using Shape = Items<3>;
  static constexpr int kLabelBits = 15;
  Plane<const int32_t> pieces;
  const PixelTally* tallies;
  Plane<const int16_t> past;
  uint32_t* past_labels;

  static CELLULAR_INLINE int label_in(uint32_t found) {
    return static_cast<int>(found % (1U << kLabelBits));
  }
};

}  // namespace cellular
