// The chance that a pixel's disparity is within 2 of the truth, by logistic regression.
//
// A few cues of error are read from the result, and blurred ever more widely in a pyramid. The log
// odds of an error are a weighted sum of their square roots, over the cues and the levels.
// scripts/fit_confidence.py fits the weights, and must describe the cues in the same way.
#pragma once

#include "stereo/delivery.h"

namespace cellular {

/// Each is a layer of bytes. The disparities that they are made from are in sixteenths.
struct ErrorCues {
  enum : int {
    kUnconfirmed,  ///< 255 where the cross-check was not passed.
    kBend,         ///< The second differences across and down, times kBendGain.
    /// By how much more than kLeastOverhang the pixel kNear or kFar rows above is nearer, times
    /// kOverhangGain. Few real surfaces lean towards the camera, but reflections seem to.
    kNearOverhang,
    kFarOverhang,
    kPit,  ///< By how much the pixels kNear columns to either side are both nearer, times kPitGain.
    kCount
  };
  static constexpr int kBendGain = 3;
  static constexpr int kLeastOverhang = 8;
  static constexpr int kOverhangGain = 4;
  static constexpr int kPitGain = 6;
  static constexpr int kNear = 24;
  static constexpr int kFar = 40;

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
