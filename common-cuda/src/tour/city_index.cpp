// Takes the cities' own coordinates to points of the cellular matrix's plane, and sorts them into
// its cells.
#include "tour/city_index.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "runtime/workspace.h"
#include "tour/distances.h"

namespace cellular {
namespace {

/// It is to scale, unless that would crowd the cities into a few cells and make every search slow.
/// Then the widest empty bands across x and y are narrowed until it does not.
struct CityProjection {
  /// There must be a city, and no two may coincide.
  CityProjection(std::span<const City> cities, const TourOptions& options);

  Point extent{};
  std::vector<Point> points;
};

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
bool is_crowded(const CityProjection& projection, Topology topology) {
  const auto count = static_cast<int>(projection.points.size());
  const CellMatrix matrix = CellMatrix::make(topology, projection.extent, count);
  std::vector<int64_t> entries(matrix.lattice.count());
  for (const Point at : projection.points) ++entries[matrix.lattice.index_of(matrix.cell_of(at))];
  const int64_t pairs =
      std::inner_product(entries.begin(), entries.end(), entries.begin(), int64_t{0});
  return pairs / count > clamp(count / 4, 8, 100);
}

CityProjection::CityProjection(std::span<const City> cities, const TourOptions& options)
    : points(cities.size()) {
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

// From 0 to below `count`, by rising key and then by index.
template <class Key>
std::vector<int> indices_by(size_t count, const Key& key) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::stable_sort(indices.begin(), indices.end(), [&](int a, int b) { return key(a) < key(b); });
  return indices;
}

}  // namespace

CityIndex::CityIndex(Workspace& workspace, std::span<const City> all, const TourOptions& options)
    : next_city(all.size(), kNoCity) {
  const auto position = [&](int city) { return std::pair(all[city].y, all[city].x); };
  std::vector<int> firsts;
  std::vector<City> distinct;
  for (int last = kNoCity; const int city : indices_by(all.size(), position)) {
    if (last != kNoCity && position(city) == position(last)) {
      next_city[last] = city;
    } else {
      firsts.push_back(city);
      distinct.push_back(all[city]);
    }
    last = city;
  }

  const CityProjection projection(distinct, options);
  extent = projection.extent;
  const BufferedCells cells =
      BufferedCells::make(workspace, options.matrix, extent, static_cast<int>(distinct.size()));
  const auto cell = [&](int i) {
    return cells.matrix.lattice.index_of(cells.matrix.cell_of(projection.points[i]));
  };
  for (const int i : indices_by(distinct.size(), cell)) {
    points.push_back(projection.points[i]);
    first_city.push_back(firsts[i]);
  }
  auto* const uploaded = workspace.upload(points);
  workspace.executor().launch(RefreshCells{uploaded, count(), cells}, {});
  data = {cells, uploaded};
}

}  // namespace cellular
