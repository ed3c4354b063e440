// Moves the edges of whole disparities onto edges of colour.
#pragma once

#include "runtime/byte_table.h"
#include "runtime/kernel.h"
#include "runtime/plane.h"

namespace cellular {

/// The margin that the kernels here leave on the disparities, and that the median needs.
inline constexpr int kDisparityMargin = 6;

/// Gives the disparities their margin. An item is a row.
struct PadDisparities {
  using Shape = Items<10>;
  Plane<int16_t> disparity;
};

/// The median of 5 by 5 disparities that are `step` pixels apart, weighted by likeness in colour.
/// The lower one wins a tie.
struct WeightedMedian {
  using Shape = Strips<uint8_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  Plane<const uint8_t> colour;
  int step;
  ByteTable weight_of_step;  ///< Weights are 10 at most, so that their sum fits a byte.
};

}  // namespace cellular
