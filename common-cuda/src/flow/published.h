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

// The published model's kernels before and after its search. A layer of each launch is a direction.

/// Each pixel takes the label nearest to its flow. An item is a pixel.
struct LabelsFromField {
  using Shape = Items<10>;
  Plane<const float> field;
  Labelling<Label> problem;
};

/// Makes every label zero if `zero_flow_energy` is, since nothing can then be better. An item is a
/// pixel.
struct ZeroIfFramesMatch {
  using Shape = Items<5>;
  const int64_t* zero_flow_energy;
  Plane<Label> labels;
};

/// The field gets a margin of 1.
struct FieldFromLabels {
  using Shape = Strips<float>;
  Plane<const Label> labels;
  Plane<float> field;
};

/// Each pixel that failed the check takes the median of those around it that passed, weighted by
/// nearness in place and in colour. If there are none, it looks twice as far. An item is a pixel.
struct FillByMedian {
  static constexpr int kRadius = 9;

  using Shape = Items<500>;
  Plane<const Label> labels;
  Plane<const int32_t> failed;
  Plane<const uint8_t> rgb;
  Plane<float> field;
};

}  // namespace cellular
