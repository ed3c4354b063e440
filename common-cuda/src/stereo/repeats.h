// Chooses among the repeats of a pattern, such as a fence.
//
// The pyramid's small levels take whichever repeat falls on a whole pixel. Only the pattern's ends
// tell the true one, since any other leaves a strip there unmatched. So blocks of the left view are
// scored at full size at every disparity, and dynamic programming carries that evidence along each
// row of blocks. PlantSparseMatches then moves the blocks that had another repeat.
#pragma once

#include "stereo/sparse_matches.h"

namespace cellular {

struct RepeatBlocks {
  static constexpr int kLevel = 2;  ///< Of the labels. Larger ones are too late to mend the rest.
  static constexpr int kSide = 8;   ///< In labels.
  static constexpr int kPixels = kSide << kLevel;
  static constexpr int kPrecision = 4;  ///< A label is within this many pixels of its match.
  static constexpr int kEven =
      64;  ///< The score of a match that explains nothing; twice that is perfect.

  SparseMatches tiles;  ///< A tile is a block.
  DisparityRange range;
  /// A row for each block of a row of blocks, and a layer for each of those. Column i has the score
  /// of range.highest - i, up to a whole vector.
  Plane<uint8_t> scores;
  Plane<uint8_t> own_scores;  ///< The best within kPrecision of the label in each block's middle.
};

/// A team is a block. Its samples are every second pixel of kRows rows, and a rise is the
/// difference between two that are 4 pixels apart. A score grows with the share of the rises that
/// the match explains.
struct ScoreBlocks {
  static constexpr int kRows = 4;
  /// Is added to their sum, so a plain block scores little.
  static constexpr int kLeastRises = 80;
  static constexpr int kNoise = 2;  ///< So much of each rise needs no explaining.

  using Shape = Teams<NoScratch, 1>;
  RepeatBlocks blocks;
  StereoFeatures features;  ///< At full size.
};

/// Fills `tiles.found`. A team is a row of blocks.
///
/// A path has a disparity for each block. It pays for the score that it forgoes there, beyond
/// kEqualScores. To move by more than kFreeStep it pays what the score that it leaves exceeds
/// kChanceScore by, up to kJump. So nothing is carried across the strip that a fence hides.
struct ChooseRepeats {
  static constexpr int kEqualScores = 6;
  static constexpr int kFreeStep = 2;
  static constexpr int kChanceScore = 76;
  static constexpr int kJump = 24;
  /// A block moves to the best path through it, and of equals to the lowest, if that beats its
  /// label or the right view's at its match. For that it must score kLeastScore, the label must
  /// score no more than kMostLoss better, and the best path through the label must cost kLeastGain
  /// more.
  static constexpr int kLeastScore = 86;  ///< With less, slanted patterns move by chance.
  static constexpr int kMostLoss = 20;
  static constexpr int kLeastGain = 6;

  using Shape = Teams<NoScratch, 1>;
  RepeatBlocks blocks;
  Plane<uint8_t> paths;  ///< Scratch like `scores`, with twice the layers.
  int views;
};

}  // namespace cellular
