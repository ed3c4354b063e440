// The cities in the cells of a cellular matrix.
#pragma once

#include <vector>

#include "cellular/tour.h"
#include "matrix/projection.h"

namespace cellular {

/// Cities that coincide are one place, so no crowd of them can slow a search.
struct CityIndex {
  /// There must be a city.
  CityIndex(Workspace& workspace, std::span<const City> all, const TourOptions& options);

  int count() const { return static_cast<int>(points.size()); }

  static constexpr int kNoCity = -1;

  Point extent{};
  std::vector<Point> points;    ///< Of the places.
  PointData data{};             ///< The same, in the executor's memory.
  std::vector<int> first_city;  ///< Of each place.
  std::vector<int> next_city;   ///< For each city, another at its place, or kNoCity.
};

}  // namespace cellular
