// The energy of the `published` model. Labels are flow in eighths of a pixel, and layer d is the
// flow from frame d to the other. Beyond its borders a frame repeats them, and a match that lies
// outside counts as at the nearest border.
#pragma once

#include "dls/labelling.h"

namespace cellular {

struct PublishedFlow {
  using LabelType = Label;
  static constexpr int kLabelsPerPixel = 8;
  static constexpr int kWidestWindow = 15;
  /// For each pixel: red, green and blue, and their differences across it each way.
  static constexpr int kFeatures = 9;
  static constexpr int kPerGreyLevel = 16;

  /// The side of `features`, in pixels, for a frame's.
  static constexpr int padded(int side, int window) { return side + window; }

  /// A layer for each frame, with the weights of Eq. 2.17 applied. The window of pixel (x, y)
  /// starts at (x, y), and there is a row and a column beyond the last for interpolation.
  Plane<int16_t> features;
  int width;
  int height;
  int window;
  int weight;  ///< Of a step of one label between neighbours.
};

/// Fills `features`. An item is one of its pixels.
struct DescribePublishedFrames {
  using Shape = Items<30>;
  PublishedFlow energy;
  Array<Plane<const uint8_t>, 2> rgb;
  int gradient_percent;
};

}  // namespace cellular
