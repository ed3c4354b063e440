#include "camera/view_map.h"

#include "camera/lens.h"
#include "runtime/portable.h"

namespace cellular {
namespace {

constexpr int kUnit = 1 << ViewMap::kFractionBits;

// Far outside any frame, and small enough to interpolate in 32 bits. NaN becomes the lowest.
int32_t in_fixed_point(double place) {
  constexpr double kFar = 1 << 16;
  return static_cast<int32_t>(std::floor(clamp(place, -kFar, kFar) * kUnit + 0.5));
}

}  // namespace

ViewMap::ViewMap(const StereoRig& rig, int view) {
  const Rectification& ideal = rig.rectified.value();
  const Rotation to_left = inverse(ideal.rotation);
  const LensModel lens(view == 0 ? rig.left : rig.right);
  const double cx = ideal.cx + view * ideal.offset;
  const size_t width = rig.width;
  std::vector<bool> is_modelled;
  for (int row = 0; row < rows_for(rig.height); ++row) {
    for (int x = 0; x < rig.width; ++x) {
      const Vector3 ray = rotated(to_left, {x - cx, row * kStep - ideal.cy, ideal.focal});
      const Sighting seen = lens.sighting_of(view == 0 ? ray : rotated(rig.rotation, ray));
      places[0].push_back(in_fixed_point(seen.x));
      places[1].push_back(in_fixed_point(seen.y));
      is_modelled.push_back(seen.is_modelled);
    }
  }

  is_covered.resize(width * rig.height);
  for (int y = 0; y < rig.height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      const size_t above = y / kStep * width + x;
      const auto is_inside = [&](const std::vector<int32_t>& axis, int side) {
        const int place = axis[above] + (axis[above + width] - axis[above]) * (y % kStep) / kStep;
        return place >= -kUnit / 2 && place <= side * kUnit - kUnit / 2;
      };
      is_covered[y * width + x] = is_modelled[above] && is_modelled[above + width] &&
                                  is_inside(places[0], rig.width) &&
                                  is_inside(places[1], rig.height);
    }
  }
}

}  // namespace cellular
