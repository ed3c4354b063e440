// Finds the pixels that only one view sees, and gives them their background's disparity.
#pragma once

#include "runtime/kernel.h"
#include "runtime/plane.h"

namespace cellular {

/// How well the other view's disparity at a pixel's match agrees with the pixel's own.
struct Agreement {
  static constexpr int kPasses = 255;  ///< Within the tolerance.
  static constexpr int kNearly = 1;    ///< Within one more, as at each step of a slope.
  static constexpr int kFails = 0;
};

/// A layer of the grid is a view.
struct CrossCheck {
  using Shape = Strips<int32_t>;
  Plane<const int16_t> disparity;  ///< Left and right.
  Plane<uint8_t> agreement;
  int tolerance;
};

/// Gives each run of pixels that do not pass the smaller of the disparities at its ends. A pixel
/// that is within 1 of that keeps its own, unless the run reaches a border. An item handles the
/// runs that start in kSpan pixels of a row.
struct FillOcclusions {
  using Shape = Items<8>;
  static constexpr int kSpan = 16;
  Plane<int16_t> disparity;
  Plane<const uint8_t> agreement;
};

/// Gives each pixel that fails the weighted median of passing pixels all around it, so that a
/// background is found even if its row does not show it. A disparity at which the pixel would hide
/// what the right view sees gets no vote. An item is a pixel.
struct VoteOnOcclusions {
  static constexpr int kRadius = 7;  ///< In samples.
  static constexpr int kSide = 2 * kRadius + 1;
  static constexpr int kStep = 4;  ///< Between samples, in pixels.
  static constexpr int kColourSteps = 48;

  using Shape = Items<100>;
  static constexpr int kRegisters = 64;
  Plane<int16_t> disparity;        ///< Left and right. Only the left changes.
  Plane<const uint8_t> agreement;  ///< Left and right.
  Plane<const uint8_t> colour;
  /// A sample weighs the product of these: by the largest difference of its channels from the
  /// pixel's, and by its place.
  Array<int16_t, kColourSteps> colour_weight;
  Array<uint8_t, kSide * kSide> place_weight;
  int own_weight;     ///< Of the disparity that the pixel has from its row.
  int border_weight;  ///< The same, if that puts its match beyond the border.
};

}  // namespace cellular
