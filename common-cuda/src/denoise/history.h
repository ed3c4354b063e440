// The kernels of the average over time.
//
// It is a Kalman filter for each cosine of each block. The past is a running mean, moved along the
// flow. What differs between it and the frame is noise where they match, and ShrinkBlocks tells
// that from a real change. A cell's share is the variance of the mean's noise over that of a
// frame's.
#pragma once

#include "denoise/blocks.h"

namespace cellular {

/// The flow from a frame to the one before it, as pairs of u and v, for a picture that is halved
/// `halvings` times across and down.
struct FlowToPast {
  Plane<const float> vectors;
  Array<int, 2> halvings;
};

/// Bytes for the flow to match: `gain` times a value's distance from `black`.
struct DrawGuide {
  using Shape = Strips<float>;
  Plane<const float> picture;
  Plane<uint8_t> guide;
  float black;
  float gain;
};

/// The picture, less the past at the place that the flow leads to, by bicubic interpolation.
struct SubtractPast {
  using Shape = Strips<float>;
  static constexpr int kCost = 10;
  Plane<const float> picture;
  Plane<const float> past;
  FlowToPast flow;
  Plane<float> change;
};

/// Noise makes the flow of a still scene jitter, which blurs the mean. So each cell also tries no
/// motion. This gives how much greater its mean square change is then, over the noise's variance.
/// An item is a cell.
struct TryStillness {
  static constexpr float kMostLoss = 0.25F;  ///< Either way, so that no cell outweighs many.

  using Shape = Items<30>;
  Plane<const float> picture;
  Plane<const float> past;
  Plane<const float> change;
  Plane<const float> noise;  ///< In cells, as is `losses`.
  Plane<float> losses;
};

/// Moves a cell's change towards that with no motion, by the mean loss of the 3x3 cells around it,
/// in which its own counts twice. An item is a cell.
struct PreferStillness {
  /// At this loss it moves half way, since the flow was fitted to the noise too...
  static constexpr float kEvenLoss = 0.036F;
  static constexpr float kSharpness = 12;  ///< ...and this much less for each unit above.

  using Shape = Items<30>;
  Plane<const float> picture;
  Plane<const float> past;
  Plane<float> change;
  Plane<const float> losses;
};

/// Replaces `values` by `from` less them.
struct Subtract {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> values;
};

/// The layers of a plane of cells: the variance of a frame's noise, the share that was carried, and
/// what ShrinkBlocks takes and reports.
struct Ledger {
  enum : int { kNoise, kShare, kVariance, kMost, kRemoved, kPower, kLayers };
};

/// Moves the last frame's shares along the flow. It gives the variance of the change, and the most
/// of it that may be removed. An item is a cell.
struct CarryShares {
  static constexpr float kDoubt = 1.16F;   ///< The mean's error, over its noise alone.
  static constexpr float kDrift = 0.003F;  ///< Is added to a share, so that the past fades.
  /// A colour removes at most this many times what the brightness did, where changes show best.
  static constexpr float kLeeway = 1.2F;

  using Shape = Items<20>;
  Plane<const float> past;
  FlowToPast flow;
  Plane<const float> leader;  ///< The ledger of the brightness, or null if this is that.
  Plane<float> ledger;
};

/// From the reports: the new shares, and the variance that is left. An item is a cell.
struct UpdateShares {
  /// A change with less power has noise that the mean holds already, as when a frame is repeated.
  /// Averaging does not lower that.
  static constexpr float kFreshPower = 0.4F;

  using Shape = Items<10>;
  Plane<float> ledger;
  Plane<float> shares;
  int has_past;
  NoPadding end{};
};

}  // namespace cellular
