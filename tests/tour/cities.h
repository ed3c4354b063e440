#pragma once

#include <random>

#include "cellular/tour.h"

namespace cellular::testing {

/// With whole coordinates below `side`.
inline std::vector<City> random_cities(int count, int side, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<City> cities(count);
  for (City& city : cities) city = {1.0 * (random() % side), 1.0 * (random() % side)};
  return cities;
}

}  // namespace cellular::testing
