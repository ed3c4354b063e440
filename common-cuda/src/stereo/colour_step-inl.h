#pragma once

#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// A quarter of the largest difference between the channels of each pixel and of the one at (dx,
/// dy).
LANE_FN Strip<uint8_t>::Of<uint8_t> colour_step(const Plane<const uint8_t>& colour,
                                                Strip<uint8_t> at, int dx, int dy) {
  const auto channel = [&](int c) {
    return apart(at.load(colour.layer(c)), at.load(colour.layer(c), dx, dy));
  };
  return max(max(channel(0), channel(1)), channel(2)) >> 2;
}

}  // namespace cellular::LANE_LAYER
