// The neighbours' lists and the local search, against brute force.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "matrix/topologies.h"
#include "support/executors.h"
#include "support/planes.h"
#include "tour/cities.h"
#include "tour/city_index.h"
#include "tour/improver.h"
#include "tour/neighbours.h"

namespace cellular::testing {
namespace {

std::set<int> neighbours_by_sorting(const std::vector<Point>& points, int own, size_t count) {
  const auto offset = [&](int i) {
    return std::pair<int64_t, int64_t>(points[i].x - points[own].x, points[i].y - points[own].y);
  };
  std::vector<int> others(points.size());
  std::iota(others.begin(), others.end(), 0);
  std::erase(others, own);
  std::ranges::stable_sort(others, {}, [&](int i) {
    return offset(i).first * offset(i).first + offset(i).second * offset(i).second;
  });
  std::set<int> chosen;
  for (int turns = 0; turns < 4; ++turns) {
    const auto first = std::ranges::find_if(others, [&](int i) {
      auto [x, y] = offset(i);
      for (int turn = 0; turn < turns; ++turn) x = std::exchange(y, -x);
      return x > 0 && y >= 0;
    });
    if (first != others.end()) chosen.insert(*first);
  }
  for (size_t i = 0; i < others.size() && chosen.size() < count; ++i) chosen.insert(others[i]);
  return chosen;
}

TEST(TourStages, NeighboursAreTheNearestInEachQuadrantAndThenOfAll) {
  constexpr int kCount = 7;
  for (const Topology topology : kTopologies) {
    for (const int cities : {5, 150}) {
      const auto executor = host_executor();
      Workspace workspace(*executor);
      const CityIndex city_index(workspace, random_cities(cities, 25, 1), {.matrix = {topology}});
      auto* const found = workspace.array<int32_t>(city_index.count() * kCount);
      executor->launch(FindNeighbours{city_index.data, kCount, found},
                       grid_of(city_index.data.lattice()));
      for (int place = 0; place < city_index.count(); ++place) {
        std::set<int> listed(found + place * kCount, found + (place + 1) * kCount);
        listed.erase(kNoNeighbour);
        EXPECT_EQ(listed, neighbours_by_sorting(city_index.points, place, kCount))
            << name_of(topology);
      }
    }
  }
}

TEST(TourStages, NeitherAFarOutlierNorADenseTownCrowdsTheCells) {
  for (const int outside : {1, 300}) {
    std::vector<City> cities = random_cities(6000, 100000, 1);
    for (const City city : random_cities(outside, 100000, 2))
      cities.push_back({(city.x - 50000) * 1e7, (city.y - 50000) * 1e7});
    const auto executor = host_executor();
    Workspace workspace(*executor);
    const CityIndex city_index(workspace, cities, {});
    EXPECT_EQ(city_index.count(), cities.size());
    const int32_t* const starts = city_index.data.cells.starts;
    for (int cell = 0; cell < city_index.data.lattice().count(); ++cell)
      EXPECT_LT(starts[cell + 1] - starts[cell], 200);
  }
}

TEST(TourStages, WithAllCitiesAsNeighboursDescentLeavesNoTwoOptMoveAndKicksNeverLose) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    const int count = 4 + static_cast<int>(seed) / 2;
    const std::vector<City> cities = random_cities(count, 100, seed);
    std::vector<int32_t> neighbours;
    for (const auto [other, own] : positions({count, count})) {
      if (other != own) neighbours.push_back(other);
    }
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    Improver improver(cities, TourMetric::euc_2d, neighbours, order);
    improver.descend();
    const auto length_of = [&](const std::vector<int>& tour) {
      return tour_length(cities, tour, TourMetric::euc_2d);
    };
    double length = length_of(improver.order());
    for (const auto [first, end] : positions({count, count + 1})) {
      order = improver.order();
      std::reverse(order.begin() + first, order.begin() + max(first, end));
      ASSERT_GE(length_of(order), length) << seed;
    }
    for (uint32_t kick = 0; kick < 30; ++kick) {
      improver.kick(3, kick);
      ASSERT_LE(length_of(improver.order()), length) << seed;
      length = length_of(improver.order());
    }
  }
}

TEST(TourStages, OrOptMovesACityThatTwoOptCannot) {
  const std::vector<City> cities{{0, 0}, {20, 0}, {40, 0}, {40, 10}, {20, 2}, {0, 10}};
  // City 4 is on the upper side, and only it has a neighbour: city 1.
  const std::vector<int32_t> neighbours{-1, -1, -1, -1, 1, -1};
  Improver improver(cities, TourMetric::euclidean, neighbours, {0, 1, 2, 3, 4, 5});
  improver.descend();
  const std::vector best{0, 1, 4, 2, 3, 5};
  EXPECT_NEAR(tour_length(cities, improver.order(), TourMetric::euclidean),
              tour_length(cities, best, TourMetric::euclidean), 1e-9);
}

}  // namespace
}  // namespace cellular::testing
