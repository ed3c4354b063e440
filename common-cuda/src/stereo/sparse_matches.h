// Finds thin, near things again, which the pyramid's small levels lose. Short columns of pixels
// that match poorly are tried at every disparity, and a clear winner is planted among the labels.
// That makes it a candidate of the cells around, whose search spreads it or removes it.
#pragma once

#include "stereo/features.h"
#include "stereo/range.h"

namespace cellular {

/// The left view of a level, cut into tiles. Each is tried by a column of kSamples pixels.
struct SparseMatches {
  static constexpr int kSamples = 4;
  static constexpr int16_t kNone = INT16_MIN;

  int tile_width;
  int sample_spacing;  ///< In rows.
  Plane<int16_t> labels;
  Plane<int16_t> found{};  ///< For each tile, a disparity or kNone.

  CELLULAR_INLINE int tile_height() const { return kSamples * sample_spacing; }
};

/// Fills `found`. A team is a tile. Costs are the energy's, summed over the samples, up to 255.
///
/// A tile is also tried if the right view disputes its label, by more than twice kSameSurface. Its
/// own surface may then win without saving anything, and so be planted in the right view.
struct FindSparseMatches {
  /// A tile's present cost is the least within this many labels of its own. A rival is farther than
  /// this from the winner.
  static constexpr int kSameSurface = 2;
  static constexpr int kPoorCost = 60;  ///< A tile whose present cost is less is not tried.
  /// A winner saves this much, and this percentage, and beats every rival by kLeastLead.
  static constexpr int kLeastSaving = 30;
  static constexpr int kLeastSavingPercent = 30;
  static constexpr int kLeastLead = 4;

  using Shape = Teams<NoScratch, 1>;
  SparseMatches tiles;
  StereoFeatures features;
  DisparityRange range;
  int views;  ///< That have labels.
};

/// Gives a tile, and its match in the right view, the disparity that was found for it, if one of
/// the eight tiles around found the same within 1. An item is a row of tiles, and a layer a view.
struct PlantSparseMatches {
  using Shape = Items<1000>;
  SparseMatches tiles;
};

}  // namespace cellular
