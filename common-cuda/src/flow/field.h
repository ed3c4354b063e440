// Kernels that make and filter a flow field: a plane whose layers are u and v from the first frame
// to the second, then perhaps u and v the other way, in pixels of its level.
#pragma once

#include "flow/features.h"

namespace cellular {

/// The margin that the weighted median needs. The other readers of a field need 1.
inline constexpr int kFieldMargin = 6;

/// The coarsest level's field, from the caller's flow at full size or from nothing. An item is a
/// pixel.
struct StartField {
  using Shape = Items<10>;
  Plane<const float> initial;  ///< Pairs of u and v; may be null.
  Plane<float> field;
  int level;
};

/// Bilinear enlargement to the next finer level. A layer of the grid is a layer of the field.
struct EnlargeField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
};

/// The median of 3 by 3 pixels. A layer of the grid is a layer of the field.
struct MedianOfField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
};

/// Where the field is not flat, the median of a disc of radius 7, weighted by likeness in colour.
/// It moves the field's edges onto the frame's. A layer of the grid is a direction.
struct WeightedMedianOfField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
  FramePair frames;
  Plane<const int32_t> occluded;  ///< Such pixels count for less. May be null.
};

}  // namespace cellular
