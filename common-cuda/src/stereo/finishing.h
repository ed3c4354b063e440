// The kernels that follow the search, outside its energy.
#pragma once

#include "stereo/features.h"

namespace cellular {

// Finds the pixels that only one view sees, and gives them their background's disparity.

/// How well the other view's disparity at a pixel's match agrees with the pixel's own.
struct Agreement {
  static constexpr int kPasses = 255;  ///< Within the tolerance.
  static constexpr int kNearly = 1;    ///< Within one more, as at each step of a slope.
  static constexpr int kFails = 0;
};

/// A layer of the grid is a view.
struct CrossCheck {
  using Shape = Strips<int32_t>;
  Plane<const int16_t> disparity;  ///< Left and right.
  Plane<uint8_t> agreement;
  int tolerance;
};

/// Gives each run of pixels that do not pass the smaller of the disparities at its ends. A pixel
/// that is within 1 of that keeps its own, unless the run reaches a border. An item handles the
/// runs that start in kSpan pixels of a row.
struct FillOcclusions {
  using Shape = Items<8>;
  static constexpr int kSpan = 16;
  Plane<int16_t> disparity;
  Plane<const uint8_t> agreement;
};

/// Gives each pixel that fails the weighted median of passing pixels all around it, so that a
/// background is found even if its row does not show it. A disparity at which the pixel would hide
/// what the right view sees gets no vote. An item is a pixel.
struct VoteOnOcclusions {
  static constexpr int kRadius = 7;  ///< In samples.
  static constexpr int kSide = 2 * kRadius + 1;
  static constexpr int kStep = 4;  ///< Between samples, in pixels.
  static constexpr int kColourSteps = 48;

  using Shape = Items<100>;
  static constexpr int kRegisters = 64;
  Plane<int16_t> disparity;        ///< Left and right. Only the left changes.
  Plane<const uint8_t> agreement;  ///< Left and right.
  Plane<const uint8_t> colour;
  /// A sample weighs the product of these: by the largest difference of its channels from the
  /// pixel's, and by its place.
  Array<int16_t, kColourSteps> colour_weight;
  Array<uint8_t, kSide * kSide> place_weight;
  int own_weight;     ///< Of the disparity that the pixel has from its row.
  int border_weight;  ///< The same, if that puts its match beyond the border.
};

// Moves the edges of whole disparities onto edges of colour.

/// The margin that the kernels here leave on the disparities, and that the median needs.
inline constexpr int kDisparityMargin = 6;

/// Gives the disparities their margin. An item is a row.
struct PadDisparities {
  using Shape = Items<10>;
  Plane<int16_t> disparity;
};

/// The median of 5 by 5 disparities that are `step` pixels apart, weighted by likeness in colour.
/// The lower one wins a tie.
struct WeightedMedian {
  using Shape = Strips<uint8_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  Plane<const uint8_t> colour;
  int step;
  ByteTable weight_of_step;  ///< Weights are 10 at most, so that their sum fits a byte.
};

// From whole disparities to sixteenths of a pixel.

/// Fits a parabola to the squared differences of the horizontal gradients, at a pixel's disparity
/// and at the two beside it. Its curvature is the pixel's weight, and its lowest point the
/// estimate.
struct MeasureFractions {
  /// Gradient differences beyond about this many levels give a pixel no more weight.
  static constexpr int kStrongLevels = 10;
  static constexpr int kMostWeight = 24;
  /// Added to every weight, for the whole disparity. Where there is no texture, the result is then
  /// the mean of the whole disparities around.
  static constexpr int kLeastWeight = 1;

  using Shape = Strips<int32_t>;
  StereoFeatures features;
  Plane<const int16_t> whole;
  Plane<const uint8_t> agreement;  ///< A pixel that fails has only the least weight. May be null.
  Plane<int16_t> weight;
  Plane<int16_t> moment;  ///< The weight times the estimate in sixteenths, modulo 2^16.
};

/// The weighted mean of the estimates of those 5 by 5 pixels whose whole disparity is within 1 of
/// the pixel's. The inputs have a margin of kRadius.
struct PoolFractions {
  static constexpr int kRadius = 2;

  using Shape = Strips<int16_t>;
  Plane<const int16_t> whole;
  Plane<const int16_t> weight;
  Plane<const int16_t> moment;
  Plane<int16_t> sixteenths;
};

/// Averages each pixel with the pairs that lie `step` pixels either side of it, in four directions,
/// if the three are nearly in line. So it removes noise, and leaves any plane and any step alone.
struct SmoothSurfaces {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  int step;       ///< kSlack at most.
  int most_bend;  ///< The second difference, in sixteenths.
};

/// Where a pixel is still, and within a pixel of its last disparity, it takes the mean of the two.
struct SteadyFractions {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> sixteenths;
  Plane<const uint8_t> change_penalty;  ///< Null for a first frame.
  Plane<int16_t> steadied;              ///< In place.
};

}  // namespace cellular
