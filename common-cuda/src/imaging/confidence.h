// The chance that each pixel of a result is right, by logistic regression.
//
// A few cues of error are read from the result, and blurred ever more widely in a pyramid. The log
// odds of an error are a weighted sum of their square roots, over the cues and the levels.
// The scripts in scripts/confidence fit the weights, and must describe the cues in the same way.
#pragma once

#include "runtime/plane.h"

namespace cellular {

class Workspace;

struct Regression {
  static constexpr int kCues = 6;
  static constexpr int kLevels = 6;
  static constexpr int kMargin = 2;  ///< Of the cues.

  float bias;
  Array<float, kCues> weights[kLevels];
};

/// The first layer of `planes` is 255 where there is a result, and else 0. It becomes 255 times the
/// chance that the result is right. The layers after it are the cues.
void weigh_cues(Workspace& workspace, const Regression& regression, Plane<uint8_t> planes);

/// One level's terms, and the sum of those of the smaller levels, which it enlarges bilinearly.
struct ErrorOdds {
  Plane<const uint8_t> cues;
  Array<float, Regression::kCues> weights;
  Plane<const float> smaller;  ///< With a margin of 1. At the smallest level it is null.
  float bias;                  ///< Stands in for it there.
};

struct SumErrorOdds {
  using Shape = Strips<float>;
  ErrorOdds odds;
  Plane<float> sum;
};

/// At full size: multiplies `confidence` by the chance that a pixel is right.
struct WeighConfidence {
  using Shape = Strips<float>;
  ErrorOdds odds;
  Plane<uint8_t> confidence;
};

}  // namespace cellular
