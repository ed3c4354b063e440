// The chance that a pixel's disparity is within 2 pixels or 3% of the truth, by logistic
// regression.
//
// A few cues of error are read from the result, and blurred ever more widely in a pyramid. The log
// odds of an error are a weighted sum of their square roots, over the cues and the levels.
// scripts/fit_confidence.py fits the weights, and must describe the cues in the same way.
#pragma once

#include "stereo/delivery.h"

namespace cellular {

/// Each is a layer of bytes. Disparities are in sixteenths. Bends and dips are 0 on any
/// plane however it leans. A dip is a second difference, over some reach, that shows the pixel to
/// be farther than the line between its neighbours. It is 0 where one of them is outside.
struct ErrorCues {
  enum : int {
    kUnconfirmed,  ///< 255 where the cross-check was not passed.
    kBend,         ///< The second differences across and down, times kBendGain.
    kDipAcross,    ///< Over kAcrossReach.
    kDipDown,      ///< Over kDownReach.
    /// A dip over kOverhangReach, as far as the pixel above is nearer too. A reflection in a car
    /// looks like that.
    kOverhang,
    /// Where the cross-check was passed, an eighth of what the disparity exceeds kLeastNearness by.
    /// A near thing may be off by more pixels.
    kNearness,
    kCount
  };
  static constexpr int kBendGain = 3;
  /// A dip counts by how much it exceeds the first of these, times the second.
  static constexpr int kLeastDip = 8;
  static constexpr int kDipGain = 4;
  static constexpr int kLeastNearness = 70 * 16;
  static constexpr int kAcrossReach = 32;
  static constexpr int kDownReach = 6;
  static constexpr int kOverhangReach = 16;

  static constexpr int kLevels = 6;
  static constexpr int kMargin = 2;
};

struct FindErrorCues {
  using Shape = Strips<int16_t>;
  FoundDisparities found;
  Plane<uint8_t> cues;
};

/// One level's terms, and the sum of those of the smaller levels, which it enlarges bilinearly.
struct ErrorOdds {
  Plane<const uint8_t> cues;
  Array<float, ErrorCues::kCount> weights;
  Plane<const float> smaller;  ///< With a margin of 1. At the smallest level it is null.
  float bias;                  ///< Stands in for it there.
};

struct SumErrorOdds {
  using Shape = Strips<float>;
  ErrorOdds odds;
  Plane<float> sum;
};

/// At full size: 255 times the chance that a pixel is right, and 0 where it has no disparity.
struct WeighConfidence {
  using Shape = Strips<float>;
  ErrorOdds odds;
  Plane<const int16_t> disparity;
  Plane<uint8_t> confidence;
};

}  // namespace cellular
