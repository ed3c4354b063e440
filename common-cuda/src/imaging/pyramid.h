// Kernels that make the levels of an image pyramid. Each takes the layers of a plane at once.
#pragma once

#include "runtime/plane.h"

namespace cellular {

/// The side of level `level` of an image: halved that many times, rounding up.
constexpr int side_at(int side, int level) { return ((side - 1) >> level) + 1; }

struct PyramidFilter {
  using Shape = Strips<uint16_t>;
  Plane<const uint8_t> from;
  Plane<uint8_t> to;
  int margin;  ///< That `to` gets.
};

/// The rounded mean of each 2 by 2 block. `from` needs a margin of 1.
struct HalveBox : PyramidFilter {};

/// Halves with the filter [1 3 3 1] / 8 both ways, which aliases less. `from` needs a margin of 2.
struct HalveSmooth : PyramidFilter {};

/// The filter [1 6 1] / 8 both ways, at the same size. `from` needs a margin of 1.
struct Soften : PyramidFilter {};

}  // namespace cellular
