// Starts a level's labels from those of a smaller level, or of the last frame. A layer is a view.
#pragma once

#include "stereo/features.h"

namespace cellular {

/// The labels of the next finer level: twice as many each way, twice as large, and in range.
struct EnlargeDisparities {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  int lowest;
  int highest;
};

/// A pixel takes its label of the last frame where neither it nor its match has changed, unless the
/// pyramid keeps contradicting it: a slow fade or a dim cut changes every label unnoticed.
struct ReuseLastDisparities {
  /// The most that grey samples change on average around a still pixel, and around its last match.
  /// It allows for noise.
  static constexpr int kStillLevels = 6;
  /// What it costs a still pixel to change its label. More flickers less, and mends errors later.
  static constexpr int kChangePenalty = 4;
  /// The penalty falls by this much for each frame in a row whose fresh label is more than
  /// kMostDifference away.
  static constexpr int kPenaltyDecay = 2;
  static constexpr int kMostDifference = 2;
  static constexpr int kReach = 2;  ///< Of those samples.

  using Shape = Strips<int32_t>;
  StereoFeatures features;
  Plane<const uint8_t> previous_grey;  ///< Of both views, with a margin of kReach.
  Plane<const int16_t> previous;
  Plane<int16_t> labels;
  Plane<uint8_t> change_penalty;  ///< In place; 0 where the label is fresh.
  bool has_penalty;               ///< Whether that holds the last frame's.
};

}  // namespace cellular
