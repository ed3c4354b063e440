// The kernels that clean up whole disparities after the search, outside its energy.
#pragma once

#include "runtime/byte_table.h"
#include "runtime/kernel.h"
#include "runtime/plane.h"

namespace cellular {

/// The margin that the kernels here leave on the disparities, and that the median needs.
inline constexpr int kDisparityMargin = 6;

/// 255 where the right view's disparity at a pixel's match agrees with the pixel's own, else 0.
struct CrossCheck {
  using Shape = Strips<int32_t>;
  Plane<const int16_t> disparity;  ///< Left and right.
  Plane<uint8_t> consistent;
  int tolerance;
};

/// Gives each run of inconsistent pixels the smaller of the disparities at its ends: an occluded
/// pixel belongs to the background. A pixel that is within 1 of that already keeps its own.
/// An item handles the runs that start in kSpan pixels of a row.
struct FillOcclusions {
  using Shape = Items<8>;
  static constexpr int kSpan = 16;
  Plane<int16_t> disparity;
  Plane<const uint8_t> consistent;
};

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
