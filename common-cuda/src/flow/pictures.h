// The kernels that draw a flow.
#pragma once

#include "flow/delivery.h"

namespace cellular {

/// Lowers `least` to minus the bits of the largest squared length, since positive floats have the
/// order of their bits. An item is kRun pixels of a row of the field.
struct FindLongestMotion {
  static constexpr int kRun = 64;
  using Shape = Items<30>;
  FoundFlow found;
  int32_t* least;
};

struct FlowPicture {
  FoundFlow found;
  Canvas canvas;
  float range;             ///< The motion that gets a full colour or a full arrow...
  const int32_t* longest;  ///< ...unless this, from FindLongestMotion, is not null.
};

struct DrawColours : FlowPicture {
  using Shape = Strips<float>;
};

/// One arrow in the middle of each square of `side` pixels.
struct DrawArrows : FlowPicture {
  using Shape = Strips<float>;
  Plane<const uint8_t> backdrop;
  int side;
};

}  // namespace cellular
