#include "tour/chart.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>

#include "tour/distances.h"

namespace cellular {
namespace {

// A sinusoidal projection, cut open where the longitudes have their widest gap.
std::vector<City> flattened(std::span<const City> cities) {
  constexpr double kTurn = 2 * std::numbers::pi;
  std::vector<double> longitudes;
  longitudes.reserve(cities.size());
  for (const City city : cities) longitudes.push_back(std::remainder(radians_of(city.y), kTurn));
  std::sort(longitudes.begin(), longitudes.end());
  double widest = 0;
  double meridian = 0;
  for (double before = longitudes.back() - kTurn; const double longitude : longitudes) {
    if (longitude - before > widest) meridian = (before + longitude + kTurn) / 2;
    widest = max(widest, longitude - before);
    before = longitude;
  }
  std::vector<City> flat;
  flat.reserve(cities.size());
  for (const City city : cities) {
    const double latitude = radians_of(city.x);
    flat.push_back(
        {std::remainder(radians_of(city.y) - meridian, kTurn) * std::cos(latitude), latitude});
  }
  return flat;
}

// The cities along x or y, as the gaps between them.
struct Axis {
  Axis(std::span<const City> cities, double City::*coordinate)
      : order(cities.size()), gaps(cities.size()) {
    const auto at = [&](int city) { return cities[city].*coordinate; };
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) { return at(a) < at(b); });
    for (size_t i = 1; i < order.size(); ++i) gaps[i] = at(order[i]) - at(order[i - 1]);
  }

  // Returns the length that is left.
  double narrow_gaps_to(double widest) {
    for (double& gap : gaps) gap = min(gap, widest);
    return std::accumulate(gaps.begin(), gaps.end(), 0.0);
  }

  // Returns the extent.
  int place(std::vector<Point>& points, int32_t Point::*coordinate, double unit) const {
    double along = 0;
    for (size_t i = 0; i < order.size(); ++i)
      points[order[i]].*coordinate = static_cast<int>((along += gaps[i]) / unit);
    return points[order.back()].*coordinate + 1;
  }

  std::vector<int> order;
  std::vector<double> gaps;
};

// By the mean number of cities in a city's cell, which an even spread keeps below 6.
bool is_crowded(const Chart& chart, Topology topology) {
  const auto count = static_cast<int>(chart.points.size());
  const CellMatrix matrix = CellMatrix::make(topology, chart.extent, count);
  std::vector<int64_t> residents(matrix.lattice.count());
  for (const Point at : chart.points) ++residents[matrix.lattice.index_of(matrix.cell_of(at))];
  const int64_t pairs =
      std::inner_product(residents.begin(), residents.end(), residents.begin(), int64_t{0});
  return pairs / count > clamp(count / 4, 8, 100);
}

}  // namespace

Chart::Chart(std::span<const City> cities, const TourOptions& options) : points(cities.size()) {
  const std::vector<City> flat = options.metric == TourMetric::geo
                                     ? flattened(cities)
                                     : std::vector<City>(cities.begin(), cities.end());
  Axis across(flat, &City::x);
  Axis down(flat, &City::y);
  std::vector<double> gaps = across.gaps;
  gaps.insert(gaps.end(), down.gaps.begin(), down.gaps.end());
  std::sort(gaps.begin(), gaps.end());
  const auto first_open = std::upper_bound(gaps.begin(), gaps.end() - 1, 0.0);
  const double typical = first_open[(gaps.end() - first_open) / 2];

  constexpr int kLongest = (1 << kCoordinateBits) - 2;
  for (double widest = gaps.back();; widest /= 2) {
    const double longest = max(across.narrow_gaps_to(widest), down.narrow_gaps_to(widest));
    const double unit = max(longest / kLongest, std::numeric_limits<double>::min());
    extent = {across.place(points, &Point::x, unit), down.place(points, &Point::y, unit)};
    if (widest <= typical || !is_crowded(*this, options.matrix.topology)) return;
  }
}

}  // namespace cellular
