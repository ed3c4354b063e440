#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

/// Writes the outputs that are not null.
struct DeliverDisparities {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> disparity;
  int to_sixteenths;               ///< The shift that makes it so: 4 or 0.
  Plane<const uint8_t> agreement;  ///< Null if every pixel passes.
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
