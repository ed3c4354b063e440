// Finds the pixels that only one view sees, and gives them their background's disparity.
#pragma once

#include "runtime/plane.h"
#include "stereo/range.h"

namespace cellular {

/// How well the other view's disparity at a pixel's match agrees with the pixel's own.
struct Agreement {
  static constexpr int kPasses = 255;  ///< Within the tolerance.
  static constexpr int kNearly = 127;  ///< Within one more, as at each step of a slope.
  static constexpr int kFails = 0;
};

/// The 13 places of one colour on a board of 5 by 5, counted from its middle. As a window, it does
/// nearly as well as all 25 in half the time.
struct Chequer {
  static constexpr int kTaps = 13;
  static constexpr int kRadius = 2;

  static CELLULAR_INLINE int x(int tap) { return 2 * tap % 5 - kRadius; }
  static CELLULAR_INLINE int y(int tap) { return 2 * tap / 5 - kRadius; }
};

/// The margin that the kernels after the search leave on disparities and agreements, for the
/// widest of their windows.
inline constexpr int kDisparityMargin = 24;

/// A layer of the grid is a view.
struct CrossCheck {
  using Shape = Strips<int32_t>;
  Plane<const int16_t> disparity;  ///< Left and right.
  Plane<uint8_t> agreement;
  int tolerance;
};

/// Mends each run of pixels in a row that do not pass, from the disparities at its two ends.
///
/// A run is an occlusion if its right end is higher by enough to hide a good part of it. It then
/// takes the farther end's disparity. Any other run is a mismatch, and is only clamped between its
/// ends. In both, pixels that nearly pass are left alone. A run at the left border goes on along
/// the slope of the surface beside it, and one at the right border stays level.
///
/// An item handles the runs that start in kSpan pixels of a row.
struct FillOcclusions {
  static constexpr int kHiddenSixteenths = 5;  ///< Of an occlusion's length, at least.
  static constexpr int kSlopePixels = 40;      ///< The most that a slope is fitted to.
  /// Is added to the sum of their squared distances from their middle, so that few give no slope.
  static constexpr int kSlopeDamping = 1000;

  using Shape = Items<16>;
  static constexpr int kSpan = 64;
  Plane<int16_t> disparity;
  Plane<const uint8_t> agreement;
  DisparityRange range;  ///< Which a slope does not leave.
  int towards_camera;    ///< 1, or -1 if near is negative.
};

/// Gives the disparities their margin. An item is a row.
struct PadDisparities {
  using Shape = Items<10>;
  Plane<int16_t> disparity;
};

/// Gives each pixel that fails the weighted median on a Chequer around it, so that a
/// background is found even if its row does not show it. The lower one wins a tie.
///
/// A sample's weight is halved for every kHalving of its penalties, and falls linearly in between.
struct VoteOnOcclusions {
  static constexpr int kStep = 12;  ///< Between samples, in pixels.
  static constexpr int kHalving = 64;
  static constexpr int kColourPenalty = 28;   ///< For each level of the largest channel difference.
  static constexpr int kPlacePenalty = 8;     ///< For each squared step from the pixel.
  static constexpr int kFailedPenalty = 240;  ///< For another pixel that fails.
  static constexpr int kOwnPenalty = 600;     ///< For the pixel itself.
  /// The same if its match is beyond the border, where its row is the best guide.
  static constexpr int kBorderPenalty = 64;
  /// For a disparity at which the pixel would hide what the right view surely sees, by more than
  /// kHidingMargin.
  static constexpr int kHidingPenalty = 960;
  static constexpr int kHidingMargin = 2;

  using Shape = Strips<int32_t>;
  static constexpr int kCost = 20;
  Plane<const int16_t> from;  ///< Left and right.
  Plane<int16_t> to;
  Plane<const uint8_t> agreement;  ///< Left and right.
  Plane<const uint8_t> colour;
  int towards_camera;
};

}  // namespace cellular
