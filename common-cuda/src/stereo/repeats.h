// On a repeating pattern the small levels choose whichever repeat falls on a whole pixel, however
// far beyond the scene's range that is. So blocks are looked at again at full size. One that lies
// beyond the range, and matches as well within it, moves there. A layer is a view.
#pragma once

#include "stereo/features.h"
#include "stereo/range.h"

namespace cellular {

/// Disparities here are at full size, and count from the range's far end towards the camera.
struct Blocks {
  static constexpr int kLevel = 2;  ///< Of the labels. Larger ones are too late to mend the rest.
  static constexpr int kSide = 8;   ///< In labels.
  static constexpr int kPixels = kSide << kLevel;
  /// A label is within this many pixels of its match, and another repeat is twice as far.
  static constexpr int kVagueness = 4;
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
  /// A match is sure if it has this lead, of 64. One with this percentage of its lead is as good.
  static constexpr int kSureLead = 24;
  static constexpr int kAsGood = 70;

  struct NoScratch {};
  using Shape = Teams<NoScratch, 1>;
  Blocks blocks;
  StereoFeatures features;  ///< At full size.
  int highest;              ///< Of the range that was set, or -1.
};

/// Sets `needed` to `highest`, or else to the highest disparity that unique blocks have. There is
/// one team.
struct FindNeededRange {
  static constexpr int kBinWidth = 2 * Blocks::kVagueness;
  static constexpr int kBins = 1024 / kBinWidth;
  /// Fewer unique blocks than these, or than one for so many that repeat, are chance.
  static constexpr int kLeastUnique = 2;
  static constexpr int kRepeatsForAUnique = 8;

  struct Scratch {
    int32_t counts[2][kBins];  ///< Of the blocks that repeat, and of the unique ones.
  };
  using Shape = Teams<Scratch, 8>;
  Blocks blocks;
  int views;
  int highest;
};

/// An item is a block.
struct TakeRepeats {
  using Shape = Items<20>;
  Blocks blocks;
  DisparityRange searched;  ///< In labels.
};

}  // namespace cellular
