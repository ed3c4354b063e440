// Evens out the exposure, white balance and tone curves of two cameras, by matching each channel's
// histogram in the darker view to the other's. The brighter view may have clipped, so it cannot be
// the one to change.
#pragma once

#include "stereo/features.h"

namespace cellular {

/// Maps 16i + j to level[i] + rise[i] * j / 16, rounded.
struct ToneCurve {
  ByteTable level;
  ByteTable rise;
  int32_t is_needed;  ///< If not, it changes nothing.
};

/// A team is a channel.
struct FitToneCurves {
  static constexpr int kKnots = ByteTable::kSize + 1;
  /// Views that differ by no more than this many levels on average are left as they are: so much
  /// comes from what only one of them sees.
  static constexpr int kLeastChange = 5;

  struct Scratch {
    int32_t below[StereoFeatures::kViews][257];  ///< How many samples are less than each level.
    int32_t knots[kKnots];
  };
  using Shape = Teams<Scratch, 8>;
  StereoFeatures features;
  int step;           ///< Between samples, each way.
  ToneCurve* curves;  ///< Red, green and blue for each view.
};

/// In place. A layer of the grid is a view.
struct ApplyToneCurves {
  using Shape = Strips<uint8_t>;
  StereoFeatures features;
  const ToneCurve* curves;
};

}  // namespace cellular
