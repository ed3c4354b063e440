// Local search on the boundaries between superpixels, down the pyramid.
//
// No move ever splits a superpixel or removes one, and neither does enlarging the labels. So the
// connected regions that merging leaves are still connected at full size, with no pass to mend
// them.
//
// The planes of labels here have a column of kNoLabel on either side. A kernel that writes one runs
// on a grid that is one column wider than the plane.
#pragma once

#include "superpixels/centre.h"

namespace cellular {

/// Gives each pixel the label of the region that its piece was merged into.
struct LabelPieces {
  using Shape = Strips<int32_t>;
  Plane<const int32_t> pieces;
  const int32_t* label_of_piece;
  Plane<int16_t> labels;
};

/// Takes labels to the next larger level.
struct EnlargeLabels {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
};

/// For each pixel of the even rows or of the odd ones, proposes a neighbour's label if that lowers
/// the energy and keeps the pixel's own superpixel connected around it; else kNoLabel. The energy
/// is the centre's cost, plus `smoothness` for each of the eight neighbours with another label.
struct ProposeMoves {
  using Shape = Strips<int16_t>;
  Plane<const uint8_t> colour;
  Plane<const int16_t> labels;
  const int16_t* outside;  ///< A row of kNoLabel, with slack.
  const Centre* centres;
  Scale scale;
  bool with_space;  ///< Whether the cost counts position as well as colour.
  int16_t smoothness;
  int parity;            ///< Of the rows.
  Plane<int16_t> moves;  ///< Row y is for the labels' row 2y + parity.
  Plane<const int16_t>
      past{};  ///< If not null, any other label than this costs `change_penalty` more.
  int16_t change_penalty = 0;
};

/// Makes the proposed moves, but for those that are safe only while a neighbour stays, if it may
/// not.
struct MakeMoves {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> moves;
  int parity;
  Plane<int16_t> labels;
};

}  // namespace cellular
