// Energies whose data costs are tables or formulas, so that a test can evaluate them on its own.
#pragma once

#include "dls/cell_search.h"
#include "dls/site_search.h"

namespace cellular {

struct ImproveTabulatedCells {
  using Shape = Teams<CellScratch, 4>;
  CellSearch search;
  Plane<const uint8_t> costs;  ///< A layer for each label, from the lowest.

  static constexpr size_t arena_bytes() { return CellSearch::arena_bytes(); }
};

/// A site's data cost is the distance of its label from its target.
struct ImproveTargetedSites {
  using Shape = Items<>;
  SiteSearch search;
  Plane<const Label> targets;
};

}  // namespace cellular
