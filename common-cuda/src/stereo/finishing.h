// The kernels that refine the search's labels, outside its energy.
#pragma once

#include "stereo/features.h"
#include "stereo/occlusions.h"

namespace cellular {

/// Moves the edges of whole disparities onto edges of colour. It takes the median on a Chequer of
/// `step` pixels, weighted by likeness in colour. The lower one wins a tie.
struct WeightedMedian {
  /// Of the pixel itself, which keeps thin things; and if it fails the cross-check, or is more than
  /// 1 from both its neighbours in a row or a column, which does not keep specks.
  static constexpr int kOwnWeight = 28;
  static constexpr int kFailedWeight = 10;
  static constexpr int kMostWeight = 16;  ///< So that the sum of the weights fits a byte.

  using Shape = Strips<uint8_t>;
  Plane<const int16_t> from;
  Plane<int16_t> to;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> agreement;
  int step;
  ByteTable weight_of_step;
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
  Plane<const uint8_t> agreement;  ///< A pixel that fails has only the least weight.
  Plane<int16_t> weight;
  Plane<int16_t> moment;  ///< The weight times the estimate in sixteenths, modulo 2^16.
};

/// The weighted mean of the estimates on a Chequer, of the pixels whose whole disparity is within 1
/// of the pixel's. The inputs need a margin.
struct PoolFractions {
  static constexpr int kLeastWeight =
      3;  ///< Of the sum, so that a weak estimate moves a pixel little.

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
