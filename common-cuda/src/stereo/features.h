// What the search knows of the two views, at one level of the pyramid.
#pragma once

#include "imaging/frame.h"
#include "runtime/byte_table.h"
#include "runtime/kernel.h"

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
  int radius;             ///< The census samples are 0, (radius + 1) / 2 and `radius` pixels away.
  ByteTable cap_of_step;  ///< By a quarter of the largest difference between two pixels' channels.
};

/// Gives every edge within the image one cap. A layer of the grid is a view.
struct FillCaps {
  using Shape = Strips<uint8_t>;
  Plane<uint8_t> caps;
  int cap;
};

}  // namespace cellular
