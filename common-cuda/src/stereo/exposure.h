// Evens out the exposure, white balance and tone curves of two cameras, by matching each channel's
// histogram in the darker view to the other's. The brighter view may have clipped, so it cannot be
// the one to change. The histograms are of patches that were found in both views, so a black
// border, a lens hood or a near object that only one of them shows does not count.
#pragma once

#include "stereo/features.h"

namespace cellular {

/// Maps 16i + j to level[i] + rise[i] * j / 16, rounded.
struct ToneCurve {
  ByteTable level;
  ByteTable rise;
  int32_t is_needed;  ///< If not, it changes nothing.
};

/// A patch of the left view, and where the same row of the right view has it.
struct Probe {
  static constexpr int kSide = 8;
  static constexpr int kAcross = 16;
  static constexpr int kDown = 12;
  static constexpr int kNoMatch = INT32_MIN;

  int32_t x;  ///< Of its first pixel.
  int32_t y;
  int32_t match;
};

/// A team is a probe.
struct MatchProbes {
  static constexpr int kWidest = 6 * kLanes;  ///< Of the level.
  /// A patch needs this many pairs of pixels that differ, of one for each of its pixels. Of those,
  /// a match has this percentage more that agree than that disagree.
  static constexpr int kLeastPairs = 16;
  static constexpr int kLeastLead = 70;

  struct NoScratch {};
  using Shape = Teams<NoScratch, 1>;
  StereoFeatures features;
  Probe* probes;
};

/// A team is a channel.
struct FitToneCurves {
  static constexpr int kKnots = ByteTable::kSize + 1;
  /// Views that differ by no more than this many levels on average are left as they are: so much
  /// comes from patches that were matched wrongly.
  static constexpr int kLeastChange = 5;
  /// With fewer matches than this, too many of them may be chance.
  static constexpr int kLeastMatches = 12;

  struct Scratch {
    int32_t below[StereoFeatures::kViews][257];  ///< How many samples are less than each level.
    int32_t knots[kKnots];
  };
  using Shape = Teams<Scratch, 8>;
  StereoFeatures features;
  const Probe* probes;
  ToneCurve* curves;  ///< Red, green and blue for each view.
};

/// In place. A layer of the grid is a view.
struct ApplyToneCurves {
  using Shape = Strips<uint8_t>;
  StereoFeatures features;
  const ToneCurve* curves;
};

}  // namespace cellular
