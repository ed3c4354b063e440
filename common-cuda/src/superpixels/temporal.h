// The kernels that tie a frame's superpixels to the last frame's, at the level that is clustered.
#pragma once

#include "superpixels/tallies.h"

namespace cellular {

struct Strangers {
  int32_t count;
  int32_t lit;  ///< The pixels that are not black in both frames, as the bars beside a picture are.
};

/// Counts the pixels whose colour the last frame has nowhere within a pixel of them. `past` needs a
/// margin of 1. An item is kRun pixels of a row.
struct CountStrangers {
  static constexpr int kRun = 16;
  using Shape = Items<60>;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> past;
  Strangers* strangers;
};

/// Divides the clusters along the boundaries of the last frame's superpixels. Two parts get the
/// same winner only by chance, which costs one choice in merging.
struct CutClusters {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> past;
  Plane<int16_t> winners;
};

/// Gives each piece the past label of the pixel nearest to its centre, in the low kLabelBits of its
/// `ancestors`, which start with all their bits set. An item is a pixel.
struct FindAncestors {
  using Shape = Items<3>;
  static constexpr int kLabelBits = 15;
  Plane<const int32_t> pieces;
  const PixelTally* tallies;
  Plane<const int16_t> past;
  uint32_t* ancestors;
};

}  // namespace cellular
