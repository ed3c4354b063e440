#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "matrix/topologies.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/planes.h"
#include "tour/cities.h"

namespace cellular::testing {
namespace {

constexpr Preset kPresets[] = {Preset::fast, Preset::balanced, Preset::quality, Preset::reference};

// tour_length throws unless the order has each city once.
double solved_length(const std::vector<City>& cities, const TourOptions& options = {}) {
  const std::vector<int> order = TourSolver(options, sharing(host_executor())).solve(cities);
  EXPECT_TRUE(order.empty() || order.front() == 0);
  return tour_length(cities, order, options.metric);
}

double shortest_by_brute_force(const std::vector<City>& cities, TourMetric metric) {
  std::vector<int> order(cities.size());
  std::iota(order.begin(), order.end(), 0);
  double shortest = INFINITY;
  do {
    shortest = std::min(shortest, tour_length(cities, order, metric));
  } while (std::next_permutation(order.begin() + 1, order.end()));
  return shortest;
}

// Its best tour has only edges of 10.
std::vector<City> square_grid(int side) {
  std::vector<City> cities;
  for (const auto [x, y] : positions({side, side})) cities.push_back({10.0 * x, 10.0 * y});
  std::shuffle(cities.begin(), cities.end(), std::mt19937(1));
  return cities;
}

TEST(TourLength, RoundsAsTsplibDoes) {
  const auto edge = [](City a, City b, TourMetric metric) {
    return tour_length(std::vector{a, b}, std::vector{0, 1}, metric) / 2;
  };
  EXPECT_DOUBLE_EQ(edge({0, 0}, {1, 1}, TourMetric::euclidean), std::sqrt(2));
  EXPECT_EQ(edge({0, 0}, {1, 1}, TourMetric::euc_2d), 1);
  EXPECT_EQ(edge({0, 0}, {2.5, 0}, TourMetric::euc_2d), 3);
  EXPECT_EQ(edge({0, 0}, {1, 1}, TourMetric::ceil_2d), 2);
  EXPECT_EQ(edge({0, 0}, {3, 4}, TourMetric::ceil_2d), 5);
  EXPECT_EQ(edge({0, 0}, {30, 10}, TourMetric::att), 10);
  EXPECT_EQ(edge({0, 0}, {30, 11}, TourMetric::att), 11);
  // A degree of a great circle is 111.32 km; 0.30 is half a degree; at 60 north it is halved.
  EXPECT_EQ(edge({0, 0}, {0, 90}, TourMetric::geo), 10020);
  EXPECT_EQ(edge({-0.30, 5}, {0.30, 5}, TourMetric::geo), 112);
  EXPECT_EQ(edge({60, 179.30}, {60, -179.30}, TourMetric::geo), 56);
}

TEST(Tour, IsTheShortestForAFewCitiesInEveryMetric) {
  for (const TourMetric metric : {TourMetric::euclidean, TourMetric::euc_2d, TourMetric::ceil_2d,
                                  TourMetric::att, TourMetric::geo}) {
    for (int count = 1; count <= 8; ++count) {
      const std::vector<City> cities = random_cities(count, 80, count);
      EXPECT_NEAR(solved_length(cities, {.metric = metric}),
                  shortest_by_brute_force(cities, metric), 1e-9)
          << name_of(metric) << ' ' << count;
    }
  }
  EXPECT_EQ(solved_length({}), 0);
}

TEST(Tour, TheRingAloneGoesRoundACircleOnLineOrInBatches) {
  constexpr int kCount = 300;
  std::vector<City> cities;
  for (int i = 0; i < kCount; ++i) {
    const double angle = 2 * std::numbers::pi * (i * 7 % kCount) / kCount;
    cities.push_back({std::cos(angle), std::sin(angle)});
  }
  const double perimeter = 2 * kCount * std::sin(std::numbers::pi / kCount);
  for (const TourEffort effort :
       {TourEffort::of(Preset::reference), TourEffort{5, {}, {1, 1, 8, 0.5F, 10}, 0, 0}}) {
    EXPECT_NEAR(solved_length(cities, {.effort = effort}), perimeter, 1e-9);
  }
}

TEST(Tour, ComesNearAKnownOptimumInEveryTopology) {
  const std::vector<City> cities = square_grid(24);
  for (const Topology topology : kTopologies) {
    for (const Preset preset : kPresets) {
      const double length =
          solved_length(cities, {.matrix = {topology}, .effort = TourEffort::of(preset)});
      EXPECT_LT(length / (10.0 * cities.size()), preset == Preset::reference ? 1.1 : 1.02)
          << name_of(topology) << ' ' << name_of(preset);
    }
  }
}

TEST(Tour, DuplicatesCostNothingAndALineIsWalkedThereAndBack) {
  const std::vector<City> once = random_cities(40, 1000, 1);
  std::vector<City> thrice = once;
  for (int copy = 0; copy < 2; ++copy) thrice.insert(thrice.end(), once.begin(), once.end());
  EXPECT_NEAR(solved_length(thrice), solved_length(once), 1e-9);

  for (const Preset preset : kPresets) {
    const TourOptions options{.effort = TourEffort::of(preset)};
    EXPECT_EQ(solved_length(std::vector<City>(5000, {3, -4}), options), 0);
    for (const City step : {City{5, 0}, City{0, 5}, City{3, -4}}) {
      std::vector<City> line;
      for (int i = 0; i <= 100; ++i)
        line.push_back({step.x * (i * 37 % 101), step.y * (i * 37 % 101)});
      EXPECT_NEAR(solved_length(line, options), 1000, preset == Preset::reference ? 50 : 0)
          << name_of(preset);
    }
  }
}

TEST(Tour, NeitherScaleNorAFarClusterSpoilsIt) {
  const std::vector<City> grid = square_grid(16);
  for (const double scale : {1e-12, 1e9}) {
    std::vector<City> cities = grid;
    for (City& city : cities) city = {city.x * scale, (city.y - 500) * scale};
    EXPECT_LT(solved_length(cities) / scale, 1.02 * 2560);
  }
  std::vector<City> cities = grid;
  for (const City city : grid) cities.push_back({city.x + 1e9, city.y});
  EXPECT_LT(solved_length(cities) - 2 * (1e9 - 150), 1.02 * 2 * 2550);
}

TEST(Tour, TheDateLineDoesNotCutARegionInTwo) {
  const auto length_about = [](double longitude) {
    std::vector<City> cities = random_cities(300, 40, 1);
    for (City& city : cities) city = {city.x - 20, std::remainder(city.y - 20 + longitude, 360)};
    return solved_length(cities,
                         {.metric = TourMetric::geo, .effort = TourEffort::of(Preset::reference)});
  };
  EXPECT_NEAR(length_about(180) / length_about(0), 1, 0.03);
}

TEST(Tour, EveryOptionChangesIt) {
  const std::vector<City> cities = random_cities(600, 10000, 1);
  const TourOptions plain{.effort = {5, {1, 0.1F, 4, 1, 5}, {}, 5, 0}};
  const auto changes = [&](const auto& change) {
    TourOptions options = plain;
    change(options);
    return solved_length(cities, options) != solved_length(cities, plain);
  };
  EXPECT_TRUE(changes([](TourOptions& o) { o.matrix.topology = Topology::quad; }));
  EXPECT_TRUE(changes([](TourOptions& o) { o.matrix.search_range = 1; }));
  EXPECT_TRUE(changes([](TourOptions& o) { o.seed = 1; }));
  EXPECT_TRUE(changes([](TourOptions& o) { ++o.effort.growth_rounds; }));
  EXPECT_TRUE(changes([](TourOptions& o) { ++o.effort.online.rounds; }));
  EXPECT_TRUE(changes([](TourOptions& o) { o.effort.batch = {1, 1, 3, 1, 3}; }));
  EXPECT_TRUE(changes([](TourOptions& o) { o.effort.neighbours = 2; }));
  EXPECT_TRUE(changes([](TourOptions& o) { o.effort.kicks = 1; }));
}

TEST(Tour, BadArgumentsAreNamed) {
  const std::vector<City> two(2);
  const auto length_of = [&](const std::vector<int>& order) {
    return [&, order] { tour_length(two, order, TourMetric::att); };
  };
  EXPECT_THAT(length_of({0}), fails_with("the tour has 1 cities, but there are 2"));
  EXPECT_THAT(length_of({1, 1}), fails_with("city 1 twice"));
  EXPECT_THAT(length_of({0, 2}), fails_with("a city of the tour is 2"));
  const std::vector<City> lost{{0, 0}, {1, NAN}};
  EXPECT_THAT([&] { solved_length(lost); }, fails_with("a coordinate of city 1 is nan"));
  const std::pair<TourOptions, const char*> cases[] = {
      {{.metric = static_cast<TourMetric>(9)}, "metric is 9"},
      {{.matrix = {static_cast<Topology>(3)}}, "topology is 3"},
      {{.matrix = {Topology::quad, -1}}, "search_range is -1"},
      {{.effort = {0, {}, {}, 0, 0}}, "growth_rounds is 0"},
      {{.effort = {1, {}, {0, 1, 1, 1, 1}, 0, 0}}, "batch_first_rate is 0"},
      {{.effort = {1, {}, {}, 33, 0}}, "neighbours is 33"},
      {{.effort = {1, {}, {}, 0, 1}}, "neighbours is 0"}};
  for (const auto& bad : cases) EXPECT_THAT([&] { validate(bad.first); }, fails_with(bad.second));
}

}  // namespace
}  // namespace cellular::testing
