// From the cities' own coordinates to points of the cellular matrix's plane.
#pragma once

#include <vector>

#include "cellular/tour.h"
#include "matrix/cell_matrix.h"

namespace cellular {

/// It is to scale, unless that would crowd the cities into a few cells and make every search slow.
/// Then the widest empty bands across x and y are narrowed until it does not.
struct Chart {
  /// There must be a city, and no two may coincide.
  Chart(std::span<const City> cities, const TourOptions& options);

  Point extent{};
  std::vector<Point> points;
};

}  // namespace cellular
