// A rig for tests.
#pragma once

#include <algorithm>

#include "cellular/camera.h"
#include "runtime/arguments.h"

namespace cellular::testing {

/// Two unlike lenses of one kind, 10 cm apart and turned a little. Part of each rectified view is
/// beyond its frame.
inline StereoRig askew_rig(Size size, Lens lens = Lens::pinhole) {
  const double focal = 0.8 * std::max(size.width, size.height);
  const auto camera = [&](double change) {
    Camera each{lens, focal * (1 + change), focal * (1.01 + change), size.width * (0.5 + change),
                size.height * (0.48 - change)};
    each.distortion = {0.12 + change, -0.03, 0.002, -0.001};
    if (lens == Lens::rational) each.distortion = {0.3, 0.1, 0.002, -0.001, 0.02, 0.2, 0.05, 0.01};
    return each;
  };
  // About the y axis and then the z axis, by angles whose sines and cosines are fractions.
  constexpr double kSin = 120. / 3601;
  constexpr double kCos = 3599. / 3601;
  return {size.width,
          size.height,
          camera(0),
          camera(0.02),
          {kCos * kCos, -kSin, kCos * kSin, kSin * kCos, kCos, kSin * kSin, -kSin, 0, kCos},
          {-0.1, 0.002, 0.003}};
}

}  // namespace cellular::testing
