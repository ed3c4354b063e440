// Measures how far the right view's rows have drifted from the left view's, and moves them back.
//
// The patches that were matched to even out the exposures are followed down the pyramid, now up and
// down too. A plane is fitted to their offsets. All of it stays in the executor's memory, and the
// kernels that correct the view do nothing if there is no drift.
#pragma once

#include "stereo/features.h"

namespace cellular {

/// How many rows lower the right view shows a point: offset + roll * u + zoom * v, where u and v
/// run from -1 to 1 across that view and down it.
struct DriftPlane {
  float offset;
  float roll;
  float zoom;

  CELLULAR_INLINE float at(float u, float v) const { return offset + roll * u + zoom * v; }
};

/// What one patch says.
struct DriftSample {
  float u;
  float v;
  float rows;
  float weight;  ///< The inverse of its variance, or 0 if it says nothing.
};

/// Lucas and Kanade's method. An item is a probe.
struct TrackProbes {
  static constexpr int kWidth = 16;  ///< Of a patch.
  static constexpr int kHeight = 8;
  /// At full size, a patch that has not settled within a pixel after this many steps is lost.
  static constexpr int kLastSteps = 3;
  /// In rows. Less certain patches are dropped, and no patch is trusted to more than the second.
  static constexpr float kMostError = 0.12F;
  static constexpr float kLeastError = 0.05F;
  static constexpr int kMostLevels = 9;

  using Shape = Items<500>;
  /// Of each level, up to the probes' own: the left view's grey, and the right one's.
  Array<Plane<const uint8_t>, kMostLevels> greys;
  int probed;
  const Probe* probes;
  DriftSample* samples;
};

/// There is one item.
struct FitDrift {
  static constexpr int kSamples = Probe::kAcross * Probe::kDown;
  /// The fit stands if this many samples, and most of all, are within kAgreement rows of it.
  static constexpr int kLeastSamples = 10;
  static constexpr float kAgreement = 0.5F;
  // These three are root mean squares, in rows, over the samples that agree.
  /// Less does the matching no harm, and real pairs that count as rectified have nearly as much.
  static constexpr float kLeastDrift = 0.4F;
  /// More is no drift but a wrong calibration, which the report must name.
  static constexpr float kMostDrift = 2.75F;
  /// The last pair's correction stays while the new fit is this near to it.
  static constexpr float kSteadiness = 0.25F;

  using Shape = Items<>;
  const DriftSample* samples;
  DriftPlane* drift;  ///< All 0 if there is none to correct.
  bool follows;       ///< Whether `drift` is the last pair's.
  bool persists;      ///< Whether that also stays if this pair allows no fit.
  /// Gets 1 if the fit stands and is no more than drift, so that the rows are known to match.
  int32_t* is_aligned;
};

/// Copies the layers of a plane, if there is drift.
struct CopyDriftedView {
  using Shape = Strips<uint8_t>;
  const DriftPlane* drift;
  Plane<const uint8_t> from;
  Plane<uint8_t> to;
};

/// Moves the rows of the layers back, if there is drift, with cubic interpolation: a linear one
/// would blur this view and not the other. Each run of kRun pixels moves as one.
struct UndoDrift {
  static constexpr int kRun = 32;

  using Shape = Strips<int16_t>;
  const DriftPlane* drift;
  int level;
  Plane<const uint8_t> from;
  Plane<uint8_t> to;  ///< It gets StereoFeatures::kMargin.
};

}  // namespace cellular
