// A density over the plane, in a form that gives the mass of any box at once.
#pragma once

#include "matrix/buffered_cells.h"
#include "runtime/plane.h"

namespace cellular {

struct Density {
  /// A summed-area table: entry (x, y) is the mass to the left of column x and above row y.
  Plane<const int64_t> mass;

  /// Every weight must be positive.
  static Density of(Workspace& workspace, Plane<const uint16_t> weights);

  CELLULAR_INLINE int width() const { return mass.width - 1; }
  CELLULAR_INLINE int height() const { return mass.height - 1; }

  CELLULAR_INLINE const int64_t* total() const { return mass.row(height()) + width(); }
};

/// The table's first pass, with an item for each row of `weights`. Both planes need slack.
struct SumAlongRows {
  using Shape = Items<100>;
  Plane<const uint16_t> weights;
  Plane<int64_t> mass;
};

/// Its second pass, with an item for each column of `mass`.
struct SumDownColumns {
  using Shape = Items<100>;
  Plane<int64_t> mass;
};

}  // namespace cellular
