#include "cellular/disparity.h"

#include <vector>

#include "runtime/arguments.h"

namespace cellular {

std::optional<std::array<float, 3>> StereoGeometry::point_at(double x, double y, double disparity,
                                                             int width, int height) const {
  const double parallax = disparity + offset;
  if (parallax <= 0) return std::nullopt;
  const auto scaled = [&](double pixels) {
    return static_cast<float>(pixels * (baseline / parallax));
  };
  return std::array{scaled(x - cx.value_or((width - 1) / 2.0)),
                    scaled(y - cy.value_or((height - 1) / 2.0)), scaled(focal)};
}

void remove_speckles(View<std::int16_t> disparity, int invalid, int largest_area,
                     int largest_step) {
  if (disparity.memory != Memory::host) reject("speckles are removed only in host memory");
  const int width = disparity.width;
  const int height = disparity.height;
  require_size("the disparity", {width, height});
  const auto at = [&](int x, int y) -> std::int16_t& {
    return reinterpret_cast<std::int16_t*>(reinterpret_cast<char*>(disparity.data) +
                                           y * disparity.pitch)[x];
  };
  std::vector<std::uint8_t> is_seen(static_cast<size_t>(width) * height);
  std::vector<std::array<std::int16_t, 2>> region;
  const auto visit = [&](int x, int y, int neighbour) {
    std::uint8_t& seen = is_seen[static_cast<size_t>(y) * width + x];
    if (seen != 0 || at(x, y) == invalid || std::abs(at(x, y) - neighbour) > largest_step) return;
    seen = 1;
    region.push_back({static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)});
  };
  for (int top = 0; top < height; ++top) {
    for (int left = 0; left < width; ++left) {
      region.clear();
      visit(left, top, at(left, top));
      for (size_t next = 0; next < region.size();) {
        const auto [x, y] = region[next++];
        if (x > 0) visit(x - 1, y, at(x, y));
        if (x + 1 < width) visit(x + 1, y, at(x, y));
        if (y > 0) visit(x, y - 1, at(x, y));
        if (y + 1 < height) visit(x, y + 1, at(x, y));
      }
      if (std::ssize(region) > largest_area) continue;
      for (const auto [x, y] : region) at(x, y) = static_cast<std::int16_t>(invalid);
    }
  }
}

}  // namespace cellular
