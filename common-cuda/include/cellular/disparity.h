// What to do with a disparity map: clean it, and turn it into points in space. These run on the
// host.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cellular/export.h"
#include "cellular/image.h"

namespace cellular {

/// Of a rectified pair.
struct CELLULAR_API StereoGeometry {
  double focal = 0;     ///< In pixels.
  double baseline = 0;  ///< Its unit is the points'.
  /// The left view's principal point; by default, its middle.
  std::optional<double> cx{};
  std::optional<double> cy{};
  double offset = 0;  ///< The right view's cx less the left's: Middlebury's doffs.

  /// For a pixel of a view of that size. x runs rightwards, y downwards and z away from the left
  /// camera. There is none for a point at or beyond infinity.
  std::optional<std::array<float, 3>> point_at(double x, double y, double disparity, int width,
                                               int height) const;
};

/// Sets each speckle to `invalid`. A speckle is a 4-connected region of at most `largest_area`
/// valid pixels, in which neighbours differ by at most `largest_step`.
CELLULAR_API void remove_speckles(View<std::int16_t> disparity, int invalid, int largest_area,
                                  int largest_step);

}  // namespace cellular
