// Starts a level's labels from those of a smaller level, or of the last frame. A layer is a view.
#pragma once

#include "stereo/features.h"
#include "stereo/range.h"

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

// On a repeating pattern the small levels choose whichever repeat falls on a whole pixel, however
// far beyond the scene's range that is. So blocks are looked at again at full size. One that lies
// beyond the range, and matches as well within it, moves there. A layer is a view.

/// Disparities here are at full size, and count from the range's far end towards the camera.
struct RepeatBlocks {
  static constexpr int kLevel = 2;  ///< Of the labels. Larger ones are too late to mend the rest.
  static constexpr int kSide = 8;   ///< In labels.
  static constexpr int kPixels = kSide << kLevel;
  /// A label is within this many pixels of its match, and another repeat is twice as far.
  static constexpr int kLabelPrecision = 4;
  static constexpr int16_t kUnsure = -2;
  static constexpr int16_t kUnique = -1;

  Plane<int16_t> labels;
  int far;
  int towards_camera;  ///< 1 or -1.
  /// For each block: the first disparity that matches as well as its own, if there is another one.
  Plane<int16_t> repeats;
  int32_t* needed;  ///< The highest disparity of the range.
};

/// Fills `repeats`. A team is a block.
struct FindRepeats {
  static constexpr int kLongestPeriod = 256;
  /// A match is reliable with this score, of 64. One with this percentage of its score is as good.
  static constexpr int kReliableScore = 24;
  static constexpr int kEqualScorePercent = 70;

  using Shape = Teams<NoScratch, 1>;
  RepeatBlocks blocks;
  StereoFeatures features;  ///< At full size.
  int highest;              ///< Of the range that was set, or -1.
};

/// Sets `needed` to `highest`, or else to the highest disparity that unique blocks have. There is
/// one team.
struct FindNeededRange {
  static constexpr int kBinWidth = 2 * RepeatBlocks::kLabelPrecision;
  static constexpr int kBins = 1024 / kBinWidth;
  /// Fewer unique blocks than these, or than one for so many that repeat, are chance.
  static constexpr int kLeastUnique = 2;
  static constexpr int kRepeatsPerUniqueBlock = 8;

  struct Scratch {
    int32_t counts[2][kBins];  ///< Of the blocks that repeat, and of the unique ones.
  };
  using Shape = Teams<Scratch, 8>;
  RepeatBlocks blocks;
  int views;
  int highest;
};

/// An item is a block.
struct TakeRepeats {
  using Shape = Items<20>;
  RepeatBlocks blocks;
  DisparityRange searched;  ///< In labels.
};

}  // namespace cellular
