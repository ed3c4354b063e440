// The continuous relaxation, which gives the flow its sub-pixel precision. It linearises a robust
// energy around the current field, and lowers it by red-black over-relaxation.
// A layer of each launch is a direction.
#pragma once

#include "flow/features.h"

namespace cellular {

/// The gain that gives the other frame this one's contrast, where the field says that they show the
/// same. It undoes a change of exposure. A team is a direction.
struct FitContrast {
  static constexpr int kSamples = 40;  ///< Each way, at most.

  struct Scratch {
    int32_t contrast[2];  ///< Of the frame, and of the other.
  };
  using Shape = Teams<Scratch, 2>;
  FramePair frames;
  Plane<const float> field;
  float* gains;
};

/// Moves the other frame's luma back along the field, by bicubic interpolation, and applies its
/// gain. Layer 2d of `warped` is its mean with the frame's own luma, and layer 2d + 1 the
/// difference.
struct WarpFrames {
  using Shape = Strips<float>;
  static constexpr int kCost = 3;
  FramePair frames;
  Plane<const float> field;
  const float* gains;
  Plane<float> warped;
};

/// A tile is solved on its own, in a cache or in shared memory. Tiles overlap, and each discards a
/// halo, where its missing neighbours would show.
struct RelaxTile {
  static constexpr int kWidth = 2 * kLanes;
  static constexpr int kHeight = 32;
  static constexpr int kHalo = 2;
  static_assert(kHalo % 2 == 0, "the pixels that are kept start with an even one");

  static constexpr Grid cover(int width, int height, int layers) {
    return {ceil_div(max(width - 2 * kHalo, 1), kWidth - 2 * kHalo),
            ceil_div(max(height - 2 * kHalo, 1), kHeight - 2 * kHalo), layers};
  }

  // The pixels of a row are split into two halves, by their colour on a chequerboard. There is a
  // row of zeros above and below.
  using Term = float[2][kHeight + 2][kLanes];

  alignas(64) Term flow[2];
  Term link_right;  ///< Split by the parity of x instead: the 0 at a row's end is left of the next.
  Term link_down;
  /// First the data term's normal equations; then the update that solves them with the links.
  Term matrix[3];
  Term constant[2];
};

struct Relax {
  /// A pixel that leaves the frame has no data, and the smoothness would level its surface's slope.
  /// So it is held with this weight for each pixel that it lands more than kFreeBorder outside.
  static constexpr float kHold = 5;
  static constexpr float kFreeBorder = 4;

  using Shape = Teams<RelaxTile, 16>;
  static constexpr int kRegisters = 128;
  FramePair frames;
  Plane<const float> warped;
  Plane<const float> from;
  Plane<float> to;  ///< Gets a margin of 1.
  int sweeps;
  float smoothness;  ///< Its weight against the data term.
};

}  // namespace cellular
