// Sums up a result, and writes it in the caller's forms.
#pragma once

#include "imaging/frame.h"
#include "stereo/range.h"

namespace cellular {

/// What the search and the steps after it leave.
struct FoundDisparities {
  /// A disparity that is no more than this many sixteenths outside the range moves into it.
  static constexpr int kRangeTolerance = 24;
  static constexpr int16_t kNone = INT16_MIN;  ///< Where there is nothing to match.

  Plane<const int16_t> disparity{};
  int to_sixteenths = 0;             ///< The shift that makes it so: 4 or 0.
  Plane<const uint8_t> agreement{};  ///< Null if every pixel passes.
  DisparityRange range{};            ///< Of valid results.
  int most_encoded = INT16_MAX;      ///< In sixteenths: what 16-bit grey can hold.
  /// 0 where a lens does not cover the pixel or its match. Null if they cover everything.
  Plane<const uint8_t> is_covered{};
  Plane<const uint8_t> confidence{};  ///< Null unless the job wants it.
};

/// Of the pixels that passed the cross-check.
struct DisparityTally {
  static constexpr int kBinWidth = 4;
  static constexpr int kBins = 1024 / kBinWidth;
  /// How many are within the range, above it, below it, and too high to encode. The bins then count
  /// a sample of the first kind, by disparity from the range's start.
  enum : int { kWithin, kAbove, kBelow, kUnencoded, kFirstBin, kCounts = kFirstBin + kBins };

  int32_t counts[kCounts];
};

/// Both count disparities from the range's start, and hold still until the scene changes.
struct FoundRange {
  int32_t count;    ///< Grows as soon as the result needs more.
  int32_t picture;  ///< What `count` was when the scene began.
};

struct DisparitySummary {
  DisparityTally tally;
  FoundRange range;
};

/// Adds to a tally that starts empty. A team takes kRows rows.
struct TallyDisparities {
  static constexpr int kRows = 32;
  static constexpr int kStep = 4;  ///< Between the samples for the bins, each way.
  struct Scratch {
    DisparityTally tally;
    int32_t rows[kRows][DisparityTally::kFirstBin];
  };
  using Shape = Teams<Scratch, 8>;
  FoundDisparities found;
  DisparityTally* tally;
};

/// There is one item.
struct FindRange {
  static constexpr int kMultiple = 16;
  /// One sample in this many may lie beyond the range, so that stray matches do not widen it.
  static constexpr int kSamplesPerOutlier = 1000;
  /// The scene has changed if it needs less than this part of the picture's scale, or if half of it
  /// is beyond that.
  static constexpr int kSceneChangeRatio = 3;

  using Shape = Items<>;
  const DisparityTally* tally;
  FoundRange* range;
  bool follows;  ///< Whether `range` is the last pair's.
};

/// Which of the pixels within the range are valid.
struct Acceptance {
  bool keep_inconsistent;
  int least_confidence = 0;  ///< If it is above 0, the confidence must have been found.
};

/// Writes the outputs that are not null.
struct DeliverDisparities {
  using Shape = Strips<int16_t>;
  FoundDisparities found;
  Acceptance acceptance;
  const int32_t* picture_range;  ///< If not null, it replaces the range's length for the picture.

  Plane<float> pixels;
  Plane<int16_t> sixteenths;
  Plane<uint16_t> encoded;
  int offset;
  int scale;
  bool swap_bytes;
  Plane<uint8_t> consistent;
  Canvas picture;
  Plane<uint8_t> confidence{};
};

/// Writes the outputs that are not null.
struct DeliverDepth {
  using Shape = Strips<int16_t>;
  FoundDisparities found;
  Acceptance acceptance;
  /// A depth is the first over the sum of the second and the disparity, all in sixteenths.
  float focal_times_baseline;
  float offset;
  float farthest;

  Plane<float> metres;
  Plane<uint16_t> encoded;
  float levels_per_metre;
  bool swap_bytes;
};

}  // namespace cellular
