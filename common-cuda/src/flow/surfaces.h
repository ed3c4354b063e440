// Extends the motion of surfaces to what they hide, and to what leaves the frame. A layer of each
// launch is a direction.
#pragma once

#include "flow/occlusion.h"

namespace cellular {

/// An affine motion for each square of kSide pixels.
struct Surfaces {
  static constexpr int kSide = 4;
  enum : int { kU, kV, kTrust, kSampleLayers };
  /// Of `motions`: the flow in the square's middle and its rise for each square across and down,
  /// for u and then for v.
  static constexpr int kMotionLayers = 6;

  Plane<float> samples;
  Plane<float> motions;
};

/// Fills `samples` from the pixel of each square that has the least distance after StartFill, and
/// of equals the first from the middle on. An item is a square.
struct SampleSurfaces {
  static constexpr float kHalfTrustDistance = 4000;

  using Shape = Items<20>;
  static constexpr int kRegisters = 64;
  Fill fill;
  Surfaces surfaces;
};

/// Fills `motions` by weighted least squares, over ever wider windows of the samples. Each fit
/// favours the samples that the last one explains, so it keeps to the square's own surface.
struct FitSurfaces {
  static constexpr int kRadius = 3;  ///< In steps.
  static constexpr int kWidestStep = 12;
  /// A sample that is off by this many pixels, plus this share of the motion, counts a quarter.
  static constexpr float kTolerance = 0.5F;
  static constexpr float kRelativeTolerance = 0.04F;
  /// Is added to the variance of the samples' places, and keeps a surface of few samples level.
  static constexpr float kRidge = 0.01F;

  using Shape = Strips<float>;
  static constexpr int kCost = 200;
  Surfaces surfaces;
  Array<int, 3> steps;  ///< Between the samples of each window.
  NoPadding end{};
};

/// Gives a pixel its source's flow, plus the rise of the source's surface from there to the pixel.
/// It keeps its own if that is about the same or matches far better, which saves thin objects. An
/// item is a run of pixels.
struct AcceptFill {
  static constexpr int kRun = 16;
  /// A source that is this many pixels off its square's motion lies on another surface.
  static constexpr float kOtherSurface = 3;
  static constexpr int kLeastChange = 32;        ///< In labels. The relaxation mends less.
  static constexpr int kLeastChangeOutside = 2;  ///< If the offer leaves the frame.
  /// A pixel keeps its own flow if that costs less than this many sixteenths of the filled one...
  static constexpr int kKeepOverFillRatio = 9;
  /// ...and than this many of `one_pixel_cost`. A hidden pixel's right flow is sure to match badly.
  static constexpr int kKeepOverShiftRatio = 12;

  using Shape = Items<200>;
  Fill fill;
  Surfaces surfaces;
  Plane<float> field;
};

}  // namespace cellular
