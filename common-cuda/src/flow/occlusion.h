// The kernels that find pixels whose flow cannot be trusted, and give them the flow of the nearest
// pixel that can, by a distance that is long across edges. A layer of each launch is a direction.
#pragma once

#include "flow/features.h"

namespace cellular {

/// 1 where a pixel leaves the frame, or the other direction does not bring it back; else 0.
struct CheckBothWays {
  using Shape = Strips<float>;
  Plane<const float> field;
  Plane<int32_t> failed;
};

/// A distance of 0 where a pixel and its eight neighbours passed, else one longer than any path.
struct MarkOccluded {
  using Shape = Strips<float>;
  Plane<const int32_t> failed;
  Plane<int32_t> distance;
};

/// Shortens the distances, which never fall to 0, and carries the flow along with them.
struct Fill {
  FramePair frames;
  Plane<int32_t> distance;
  Plane<float> field;
};

/// To the right and back. An item is a row.
struct FillAlongRows : Fill {
  using Shape = Items<500>;
};

/// Down and back. The grid is one row high.
struct FillAlongColumns : Fill {
  using Shape = Strips<float>;
};

}  // namespace cellular
