// The kernels that write a flow in the caller's forms, and draw it.
#pragma once

#include "imaging/frame.h"

namespace cellular {

/// What a search leaves.
struct FoundFlow {
  Plane<float> field{};  ///< Null if there was nothing to search.
  bool at_half_size = false;
  Plane<const int32_t> failed{};  ///< The forward-backward check.
  int failed_level = 0;
  Plane<const int32_t> unmatched{};  ///< From GradeCorrelation.
  int unmatched_level = 0;
};

/// Writes the outputs that are not null, at full size.
struct DeliverFlow {
  using Shape = Strips<float>;
  FoundFlow found;
  Plane<float> vectors;  ///< Pairs of u and v.
  Plane<uint8_t> consistent;
};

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
