// The kernels between a picture and what is known of its noise.
#pragma once

#include "denoise/history.h"

namespace cellular {

/// Describes a lattice of patches of 2x2 blocks. A lane is a patch, and pixels outside the picture
/// take its border.
struct DescribePatches {
  static constexpr int kSide = 2 * kBlockSide;
  static constexpr int kPairs = 4 * kBlockSide * (kBlockSide - 1);
  /// Layer 0 has a patch's mean, and the other bands the mean square of their orthonormal cosines.
  /// The others are of the pairs of neighbours in a block's row. One counts those that are equal.
  /// The last has the square of their mean step over their mean square step, which is 0.64 for
  /// noise.
  enum : int { kRepeats = kBands, kEvenness, kLayers };

  using Shape = Strips<float>;
  static constexpr int kCost = 1000;
  static constexpr int kRegisters = 255;
  Plane<const float> picture;
  /// If not null, the cosines and the steps are of the change since this frame, over the root of 2.
  /// A patch moves by the flow in its middle, in whole pixels, so that its noise stays as it was.
  Plane<const float> last{};
  FlowToPast flow{};  ///< May be null, for no motion.
  Plane<float> patches{};
};

/// A variance for each brightness: linear between even knots, and level beyond them.
struct NoiseCurve {
  static constexpr int kKnots = 8;

  float first = 0;
  float step = 1;
  Array<float, kKnots> variance{};

  float knot(int index) const { return first + step * static_cast<float>(index); }

  CELLULAR_INLINE float at(float brightness) const {
    const float place = clamp((brightness - first) / step, 0, kKnots - 1);
    const int knot = min(static_cast<int>(place), kKnots - 2);
    return variance[knot] +
           (variance[knot + 1] - variance[knot]) * (place - static_cast<float>(knot));
  }
};

/// The variance of each cell of a picture that is halved `halvings` times across and down from that
/// of the brightness. An item is a cell.
struct ExpectNoise {
  static constexpr float kLeast = 1e-30F;  ///< It is divided by.

  using Shape = Items<10>;
  Plane<const float> brightness;  ///< In cells.
  Plane<float> variance;
  NoiseCurve curve;
  Array<int, 2> halvings;
};

}  // namespace cellular
