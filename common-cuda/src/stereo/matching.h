// The kernels of the search for disparities. Layer 0 of the labels is the left view's, whose match
// is at x - d, and layer 1 is the right view's, whose match is at x + d.
#pragma once

#include "dls/cell_search.h"
#include "stereo/features.h"

namespace cellular {

/// The data cost of a match is the sum of three terms. Census carries it, and the two that compare
/// values are capped, so that a difference in exposure or a highlight does little harm.
struct MatchCost {
  static constexpr int kCensus = 2;        ///< For each census bit that differs.
  static constexpr int kColourCap = 40;    ///< On a quarter of the channels' summed differences.
  static constexpr int kGradientCap = 10;  ///< On the difference of the horizontal gradients.
  /// For a match beyond the border: between a good match and a bad one, so that it neither attracts
  /// labels nor repels them.
  static constexpr int kOutside = 34;
};

struct ImproveDisparities {
  using Shape = Teams<CellScratch, 4>;
  CellSearch search;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> texture;

  static constexpr size_t arena_bytes() { return CellSearch::arena_bytes(); }
};

/// The labels of the next finer level: twice as many each way, twice as large, and in range.
struct EnlargeDisparities {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  int lowest;
  int highest;
};

}  // namespace cellular
