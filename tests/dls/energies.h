// Energies whose data costs are tables or formulas, so that a test can evaluate them on its own.
#pragma once

#include "dls/labelling.h"
#include "dls/site_search.h"

namespace cellular {

struct TabulatedEnergy {
  Plane<const uint8_t> costs;  ///< A layer for each label, from the lowest.
  Plane<const uint8_t> caps;
  int lowest;
  int slope;
};

/// A site's data cost is the distance of its label from its target.
struct ImproveTargetedSites {
  using Shape = Items<>;
  SiteSearch search;
  Plane<const Label> targets;
};

}  // namespace cellular
