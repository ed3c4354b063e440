// The places that a move may join each place to.
#pragma once

#include "matrix/projection.h"

namespace cellular {

inline constexpr int kNoNeighbour = -1;

/// Lists `count` others for each place: the nearest in each quadrant, which links clusters, and
/// then the nearest of the rest. The list ends in kNoNeighbour if there are too few. An item is a
/// cell.
struct FindNeighbours {
  using Shape = Items<2000>;
  static constexpr int kMost = 32;
  /// A place on the hull has an empty quadrant, and must not search the whole matrix for it.
  static constexpr int kQuadrantRange = 32;
  PointData data;
  int count;
  int32_t* neighbours;
};

}  // namespace cellular
