#include "tour/distances.h"

#include <algorithm>

#include "runtime/arguments.h"

namespace cellular {

double radians_of(double degrees_and_minutes) {
  constexpr double kPi = 3.141592;  // TSPLIB's optima were found with no more digits.
  const double degrees = std::trunc(degrees_and_minutes);
  return kPi * (degrees + 5 * (degrees_and_minutes - degrees) / 3) / 180;
}

double kilometres_between(City a, City b) {
  constexpr double kEarthRadius = 6378.388;
  const double across = std::cos(radians_of(a.y) - radians_of(b.y));
  const double apart = std::cos(radians_of(a.x) - radians_of(b.x));
  const double together = std::cos(radians_of(a.x) + radians_of(b.x));
  const double cosine = ((1 + across) * apart - (1 - across) * together) / 2;
  return std::floor(kEarthRadius * std::acos(std::clamp(cosine, -1.0, 1.0)) + 1);
}

std::string_view name_of(TourMetric metric) {
  return name_among({"euclidean", "euc_2d", "ceil_2d", "att", "geo"}, "metric", metric);
}

void require_cities(std::span<const City> cities) {
  require_range("the number of cities", cities.size(), 0, kMaxCities);
  for (size_t i = 0; i < cities.size(); ++i) {
    for (const double value : {cities[i].x, cities[i].y}) {
      if (std::abs(value) <= kMaxCityCoordinate) continue;
      require_range(text("a coordinate of city ", i), value, -kMaxCityCoordinate,
                    kMaxCityCoordinate);
    }
  }
}

double tour_length(std::span<const City> cities, std::span<const int> order, TourMetric metric) {
  name_of(metric);
  require_cities(cities);
  if (order.size() != cities.size())
    reject("the tour has ", order.size(), " cities, but there are ", cities.size());
  std::vector<bool> is_visited(cities.size());
  for (const int city : order) {
    require_range("a city of the tour", city, 0, static_cast<int>(cities.size()) - 1);
    if (is_visited[city]) reject("the tour has city ", city, " twice");
    is_visited[city] = true;
  }
  double length = 0;
  for (size_t i = 0; i < order.size() && order.size() > 1; ++i)
    length += distance_between(cities[order[i]], cities[order[(i + 1) % order.size()]], metric);
  return length;
}

}  // namespace cellular
