#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

/// Refines whole disparities to sixteenths of a pixel, and writes the outputs that are not null.
struct DeliverDisparities {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> whole;    ///< With a margin of 2.
  Plane<const uint8_t> checked;  ///< The cross-check; null if every pixel passes.
  bool keep_inconsistent;
  int lowest;  ///< The range that was asked for.
  int highest;

  Plane<float> pixels;
  Plane<int16_t> sixteenths;
  Plane<uint16_t> encoded;
  int offset;
  int scale;
  bool swap_bytes;
  Plane<uint8_t> consistent;
  Canvas picture;
};

}  // namespace cellular
