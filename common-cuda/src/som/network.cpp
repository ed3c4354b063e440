#include "som/network.h"

#include <cmath>

#include "runtime/workspace.h"

namespace cellular {

Network Network::grid(Workspace& workspace, Topology topology, int count, int width, int height) {
  // Of regular tiles, in steps along a row.
  const double row_height = topology == Topology::quad      ? 1
                            : topology == Topology::rhombus ? 0.5
                                                            : 0.866;
  const double aspect = width * row_height / height;
  // Rounding up on the longer side adds the fewest neurons.
  const int shorter =
      max(1, static_cast<int>(std::lround(std::sqrt(count * min(aspect, 1 / aspect)))));
  const int longer = ceil_div(count, shorter);
  return {aspect < 1 ? Lattice::of_tiles(topology, shorter, longer)
                     : Lattice::of_tiles(topology, longer, shorter),
          false, workspace.array<Point>(shorter * longer)};
}

Network Network::ring(Workspace& workspace, int count) {
  return {Lattice::of_tiles(Topology::quad, count, 1), true, workspace.array<Point>(count)};
}

}  // namespace cellular
