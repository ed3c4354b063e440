// A round of search on single sites, for labels in the plane. The energy is a data cost for each
// site, plus weight * min(L1 distance of the labels, cap) / 16 for each pair of 4-neighbours.
#pragma once

#include "dls/label.h"
#include "dls/round.h"
#include "runtime/plane.h"

namespace cellular {

/// The part of a kernel's arguments that does not depend on the data cost. Each layer is a problem
/// of its own.
struct SiteSearch {
  Plane<Label> labels;
  Plane<int32_t> costs;  ///< The data cost of each site's label.
  int weight;
  int cap;
  int resolution;  ///< A label nearer than this to a site's own is not worth trying.
  uint32_t seed;
  /// On a chequerboard. Windows are rhombi of radius 1, propagation's step is odd, and a jump is
  /// `tries` random displacements of one site.
  Round round;
};

}  // namespace cellular
