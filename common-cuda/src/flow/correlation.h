// Finds where a flow rests on nothing. A search always returns its best match, and the two
// directions can agree on it, even between a black frame and a picture. A real match shows in that
// the gradients of a frame correlate with those where its flow leads.
#pragma once

#include "flow/delivery.h"

namespace cellular {

/// The frames' grey at one level, and the flow between them at that level or a finer one.
struct MatchedFrames {
  Array<Plane<const uint8_t>, 2> grey;
  Plane<const float> field;
  int levels_apart;
};

/// Says whether the frames correlate as a whole. A team is a level: noise hides the correlation at
/// a fine one, and a coarse one lacks a fine texture. Bars beside the picture are left out, since
/// their edges match across a cut: they are the outer rows or columns that are like the corner.
struct CorrelateFrames {
  static constexpr int kSamples = 40;  ///< Each way, at most.
  /// Gradients count up to this, so that a caption does not outweigh the picture.
  static constexpr int kSteepest = 8;
  static constexpr float kLeastMeanSquare = 3;  ///< Of a picture's gradients.
  static constexpr float kLeastMeanChange = 4;  ///< Of the grey, if it is too dark to have those.
  static constexpr int kBarTolerance = 2;       ///< In grey levels.
  static constexpr int kWidestBarPercent = 40;  ///< A small thing on a plain ground has no bars.

  struct Scratch {
    int32_t bars[2];  ///< The width of each of the side ones, and the height of the others.
    int32_t sums[4];
  };
  using Shape = Teams<Scratch, 2>;
  Array<MatchedFrames, 2> levels;
  float least_correlation;
  Kinship* kinship;
};

/// The gradients' product, and each one's square, as three layers with a margin of kRadius.
struct MultiplyGradients {
  static constexpr int kRadius = 3;
  using Shape = Strips<float>;
  static constexpr int kCost = 3;
  MatchedFrames frames;
  Plane<int32_t> products;
  const Kinship* unless_related;  ///< If not null, related frames are skipped.
};

/// Grades the correlation within kRadius of each pixel.
struct GradeCorrelation {
  static constexpr float kWeakCorrelation = 0.4F;
  static constexpr float kFairCorrelation = 0.6F;
  static constexpr float kStrongCorrelation = 0.9F;
  using Shape = Strips<float>;
  static constexpr int kCost = 10;
  Plane<const int32_t> products;
  const Kinship* kinship;
  bool grades_related;
  /// How many of the bars the correlation misses: kWeakCorrelation, or between unrelated frames the
  /// others.
  Plane<int32_t> unmatched;
};

/// Between unrelated frames, sets the flow of the unmatched pixels to zero. An item is a row.
struct ZeroUnmatchedFlow {
  using Shape = Items<5>;
  const Kinship* kinship;
  Plane<const int32_t> unmatched;
  int levels_apart;
  Plane<float> field;
  float longest_weak_motion;  ///< A motion up to this is kept on a fair correlation.
};

}  // namespace cellular
