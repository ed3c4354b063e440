// The kernels that take noise out of overlapping blocks, in their cosine transforms.
//
// A picture is cut into cells of a block's size, with a ring of mirrored cells around it. A grid of
// blocks is those cells, shifted. So that a lane can be a block, the picture is kept in phases: row
// 8y + p of such a plane has pixel p of each cell in the picture's row y. Its rows have room for
// whole strips and one more cell.
#pragma once

#include "runtime/padding.h"
#include "runtime/plane.h"

namespace cellular {

inline constexpr int kBlockSide = 8;
inline constexpr int kBlockArea = kBlockSide * kBlockSide;

/// A cosine's band is the sum of its two frequencies.
inline constexpr int kBands = 2 * kBlockSide - 1;
/// The noise's variance in each band, as a multiple of a pixel's. White noise has 1 in all.
using Spectrum = Array<float, kBands>;

CELLULAR_INLINE constexpr int cosines_in(int band) { return min(band + 1, kBands - band); }
CELLULAR_INLINE constexpr int cells_along(int side) { return ceil_div(side, kBlockSide) + 2; }

/// Of a grid, in pixels. The first 2, 4, 8, 16 or 32 are evenly spread.
CELLULAR_INLINE constexpr Array<int, 2> shift_of(int grid) {
  const int x = (grid & 1) * 4 + (grid & 2) + (grid >> 2 & 1);
  return {x, (3 * x + (grid >> 1 & 4) + (grid >> 3 & 2)) % kBlockSide};
}

/// How much a pixel counts for its place along a block. The edges ring most.
CELLULAR_INLINE constexpr float window_at(int place) {
  return static_cast<float>((place + 1) * (kBlockSide - place) - 1);
}

/// A lane of these two is half a cell's row. This one covers the ring too.
struct SplitPhases {
  using Shape = Strips<float>;
  static constexpr int kCost = 4;
  Plane<const float> picture;
  Plane<float> phases;
};

/// It may write 3 pixels beyond a row.
struct JoinPhases {
  using Shape = Strips<float>;
  static constexpr int kCost = 4;
  Plane<const float> phases;
  Plane<float> picture;
};

struct AverageCells {
  using Shape = Strips<float>;
  static constexpr int kCost = 16;
  Plane<const float> phases;
  Plane<float> means;
};

/// Says how much of a cosine is noise. Its power is its square, or the pilot's, over the noise's
/// variance. The evidence t of a signal is a weighted sum of powers, less `bias`, or else 0. Then
/// 1 / (1 + `linear` t + t^3) of the cosine is removed.
struct Shrinkage {
  float own = 0;
  float near = 0;   ///< For each of the 3x3 cosines around it, which repeat at the block's edges.
  float whole = 0;  ///< For the mean over the block.
  float bias = 0;
  float linear = 0;
  float tilt = 0;  ///< The powers of band b are divided by 1 + b `tilt`: detail is rarer there.
  /// For the block's mean, in place of `own`. With 0, none of that is removed, and its power is
  /// taken from the two cosines beside it.
  float mean = 0;
};

/// Adds the noise that it finds in one grid's blocks, times their weights and the window, to
/// `sums`. The first grid stores it instead. A lane is a block, which takes a value from a plane of
/// cells by the areas that it covers.
struct ShrinkBlocks {
  /// What the first grid reports: the share of the noise that was removed, and the mean power.
  enum : int { kRemoved, kPower };
  static constexpr float kLeastKept = 0.7F;  ///< Is added to the cosines that a block keeps.

  using Shape = Strips<float>;
  static constexpr int kCost = 200;
  static constexpr int kRegisters = 255;
  Plane<const float> values;
  Plane<const float> pilot{};   ///< An earlier estimate of the values, or null.
  Plane<const float> variance;  ///< Of a pixel's noise, in cells.
  Plane<const float> most{};    ///< In cells, or null for 1. It multiplies the share removed.
  Plane<const float> offset{};  ///< In cells, or null. Noise that is known to be in the mean.
  Plane<float> sums{};
  Plane<float> weights{};  ///< Of the blocks: 1 over the noise that they keep. A layer is a grid.
  Plane<float> reports{};  ///< May be null.
  Shrinkage rule;
  Spectrum spectrum{};
  int grid = 0;
  NoPadding end{};
};

/// Replaces `sums` by `from` less the weighted mean of the grids' noise. A lane is a cell's row. It
/// also covers the spare cells after the ring, which become `from`.
struct RemoveNoise {
  using Shape = Strips<float>;
  static constexpr int kCost = 20;
  Plane<const float> from;
  Plane<const float> weights;
  Plane<float> sums;
  int grids;
  NoPadding end{};
};

}  // namespace cellular
