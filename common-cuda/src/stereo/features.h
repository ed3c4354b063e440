// What the search knows of the two views, at one level of the pyramid.
#pragma once

#include "imaging/frame.h"

namespace cellular {

struct StereoFeatures {
  static constexpr int kViews = 2;         ///< Left, then right.
  static constexpr int kColourLayers = 4;  ///< For each view: red, green, blue, grey.
  static constexpr int kGrey = 3;
  /// For each view: a census of 24 grey samples in three bytes; a mask of the samples that are like
  /// the pixel, in three more; and 128 + the horizontal gradient.
  static constexpr int kTextureLayers = 7;
  static constexpr int kLikeness = 3;
  static constexpr int kGradient = 6;
  /// Of `colour`: a vector that starts in it is all border.
  static constexpr int kMargin = kLanes;

  Plane<uint8_t> colour;
  Plane<uint8_t> texture;
  Plane<uint8_t> caps;  ///< As CellSearch wants them.

  CELLULAR_INLINE Plane<uint8_t> colour_of(int view) const {
    return colour.layer(view * kColourLayers);
  }
  CELLULAR_INLINE Plane<const uint8_t> grey_of(int view) const {
    return colour_of(view).layer(kGrey);
  }
  CELLULAR_INLINE Plane<uint8_t> texture_of(int view) const {
    return texture.layer(view * kTextureLayers);
  }
};

/// Fills `colour` for one view.
struct ImportView {
  using Shape = Strips<uint8_t>;
  Frame frame;
  Plane<uint8_t> colour;
};

/// Fills `texture` and `caps` from `colour`. A layer of the grid is a view.
struct DescribeViews {
  /// A sample that differs from the pixel by more grey levels than this may lie on another object,
  /// whose disparity would spread over the edge.
  static constexpr int kLikeLevels = 16;

  using Shape = Strips<uint8_t>;
  StereoFeatures features;
  int radius;  ///< The census samples are 0, (radius + 1) / 2 and `radius` pixels away.
  /// By the step between two pixels: a quarter of the largest difference between their channels,
  /// times the gain. Across, three quarters of the grey difference between the pixels either side
  /// of the two count if that is more, which finds blurred edges.
  ByteTable cap_across;
  ByteTable cap_down;
  ByteTable gain_of_grey;  ///< In sixteenths, by a sixteenth of the first pixel's grey.
};

/// Gives every edge within the image one cap. A layer of the grid is a view.
struct FillCaps {
  using Shape = Strips<uint8_t>;
  Plane<uint8_t> caps;
  int cap;
};

// Evens out the exposure, white balance and tone curves of two cameras, by matching each channel's
// histogram in the darker view to the other's. The brighter view may have clipped, so it cannot be
// the one to change. The histograms are of patches that were found in both views, so a black
// border, a lens hood or a near object that only one of them shows does not count.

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
  int32_t guess = kNoMatch;  ///< The same, but it need not be as good: drift spoils a match.
};

/// A team is a probe.
struct MatchProbes {
  static constexpr int kWidest = 6 * kLanes;  ///< Of the level.
  /// A patch needs this many pairs of pixels that differ, of one for each of its pixels. Of those,
  /// a match has this percentage more that agree than that disagree.
  static constexpr int kLeastPairs = 16;
  static constexpr int kLeastScorePercent = 70;
  static constexpr int kLeastGuessPercent = 45;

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
