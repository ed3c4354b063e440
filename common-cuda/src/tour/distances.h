// The lengths of edges, as TSPLIB defines them.
#pragma once

#include <cmath>

#include "cellular/tour.h"

namespace cellular {

/// TSPLIB writes an angle as degrees, a point, and minutes.
double radians_of(double degrees_and_minutes);
double kilometres_between(City a, City b);

inline double distance_between(City a, City b, TourMetric metric) {
  // Faster than the library's rounding on a processor without SSE4, and lengths are not negative.
  const auto whole = [](double length) {
    return static_cast<double>(static_cast<int64_t>(length));
  };
  const auto raised = [&](double length) {
    return whole(length) + (whole(length) < length ? 1 : 0);
  };
  const double squared = (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
  switch (metric) {
    case TourMetric::euclidean: return std::sqrt(squared);
    case TourMetric::euc_2d: return whole(std::sqrt(squared) + 0.5);
    case TourMetric::ceil_2d: return raised(std::sqrt(squared));
    case TourMetric::att: return raised(std::sqrt(squared / 10));
    case TourMetric::geo: break;
  }
  return kilometres_between(a, b);
}

/// Throws InvalidArgument for too many cities, or a coordinate that is out of range.
void require_cities(std::span<const City> cities);

}  // namespace cellular
