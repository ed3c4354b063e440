// Densities over the plane: from the caller's map to weights, and from weights to the mass of any
// box.
#pragma once

#include <string_view>

#include "matrix/projection.h"

namespace cellular {

struct Density {
  /// A summed-area table: entry (x, y) is the mass to the left of column x and above row y.
  Plane<const int64_t> mass;

  /// Every weight must be positive.
  static Density of(Workspace& workspace, Plane<const uint16_t> weights);

  CELLULAR_INLINE int width() const { return mass.width - 1; }
  CELLULAR_INLINE int height() const { return mass.height - 1; }

  CELLULAR_INLINE const int64_t* total() const { return mass.row(height()) + width(); }
};

/// The table's first pass, with an item for each row of `weights`. Both planes need slack.
struct SumAlongRows {
  using Shape = Items<100>;
  Plane<const uint16_t> weights;
  Plane<int64_t> mass;
};

/// Its second pass, with an item for each column of `mass`.
struct SumDownColumns {
  using Shape = Items<100>;
  Plane<int64_t> mass;
};

/// Scales the map so that its greatest value is 65535, after clipping a few that are far above the
/// rest. Infinity, FLT_MAX and -1, which mark an unknown disparity, count as 0, and no weight is
/// below 1. Throws InvalidArgument, naming `name` and the pixel, for NaN or another negative value;
/// so it waits for the executor.
Plane<const uint16_t> weights_of(Workspace& workspace, std::string_view name,
                                 Plane<const float> map);

/// A SOM gives dense areas too few neurons, so it learns the weights to the power of 1.5. They keep
/// their range, up to `greatest`.
Plane<const uint16_t> with_contrast(Workspace& workspace, Plane<const uint16_t> weights,
                                    int greatest);

/// It starts with all its bits set.
struct MapSurvey {
  uint32_t first_fault;        ///< In raster order.
  uint32_t inverted_greatest;  ///< The complement of the float's bits.
  /// One less than how many of a sample of the positive values have each binary exponent.
  int32_t exponents[256];
};

/// An item is kRun pixels of a row.
struct SurveyMap {
  static constexpr int kRun = 64;
  static constexpr float kInvalidDisparity = -1;  ///< As stereo gives it by default.
  using Shape = Items<50>;
  Plane<const float> map;
  MapSurvey* survey;
};

struct ScaleMap {
  using Shape = Strips<float>;
  Plane<const float> map;
  float greatest;
  Plane<uint16_t> weights;
};

/// An item is a pixel.
struct RaiseContrast {
  using Shape = Items<3>;
  Plane<const uint16_t> from;
  float greatest;
  Plane<uint16_t> to;
};

}  // namespace cellular
