// The cities as points of the cellular matrix's plane.
#pragma once

#include <vector>

#include "cellular/tour.h"
#include "matrix/projection.h"

namespace cellular {

/// Cities that fall on one point are one place, so no crowd of them can slow a search.
struct Atlas {
  /// There must be a city.
  Atlas(Workspace& workspace, std::span<const City> all, const TourOptions& options);

  int count() const { return static_cast<int>(points.size()); }
  /// The indices of the cities at a place.
  std::span<const int> cities_at(int place) const {
    return {cities.begin() + first_city[place], cities.begin() + first_city[place + 1]};
  }

  Point extent{};
  std::vector<Point> points;  ///< Of the places.
  PointData data{};           ///< The same, in the executor's memory.
  std::vector<int> cities;    ///< Place by place.
  std::vector<int> first_city;
};

}  // namespace cellular
