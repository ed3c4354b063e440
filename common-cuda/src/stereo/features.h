// What the search knows of the two views, at one level of the pyramid.
#pragma once

#include "imaging/frame.h"
#include "runtime/byte_table.h"
#include "runtime/kernel.h"

namespace cellular {

struct StereoFeatures {
  static constexpr int kViews = 2;   ///< Left, then right.
  static constexpr int kLayers = 4;  ///< For each view, in `colour` and in `texture`.
  static constexpr int kGrey = 3;
  static constexpr int kGradient = 3;
  /// Of `colour`: enough for the widest census window and the weighted median.
  static constexpr int kMargin = 8;

  Plane<uint8_t> colour;  ///< Red, green, blue, grey.
  /// A census of 24 grey samples in three bytes, then 128 + the horizontal gradient.
  Plane<uint8_t> texture;
  Plane<uint8_t> caps;  ///< As CellSearch wants them.
};

/// Fills `colour` for one view.
struct ImportView {
  using Shape = Strips<uint8_t>;
  Frame frame;
  Plane<uint8_t> colour;
};

/// Fills `texture` and `caps` from `colour`. A layer of the grid is a view.
struct DescribeViews {
  using Shape = Strips<uint8_t>;
  StereoFeatures features;
  int radius;             ///< The census samples are 0, (radius + 1) / 2 and `radius` pixels away.
  ByteTable cap_of_step;  ///< By a quarter of the largest difference between two pixels' channels.
};

}  // namespace cellular
