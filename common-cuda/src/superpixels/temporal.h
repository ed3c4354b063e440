// The kernels that tie a frame's superpixels to the last frame's, at the level that is clustered.
#pragma once

#include "som/batch.h"

namespace cellular {

/// Counts the pixels whose colour the last frame has nowhere within a pixel of them. `past` needs a
/// margin of 1. An item is a row.
struct CountStrangers {
  using Shape = Items<500>;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> past;
  int32_t* count;
};

/// Divides the clusters along the boundaries of the last frame's superpixels. Two parts get the
/// same winner only by chance, which costs one choice in merging.
struct CutClusters {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> past;
  Plane<int16_t> winners;
};

/// Gives each piece the least past label of its pixels. `ancestors` starts with all its bits set.
/// An item is a row.
struct FindAncestors {
  using Shape = Items<300>;
  Plane<const int32_t> pieces;
  Plane<const int16_t> past;
  uint32_t* ancestors;
};

}  // namespace cellular
