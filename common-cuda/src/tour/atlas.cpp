#include "tour/atlas.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "runtime/workspace.h"
#include "tour/distances.h"

namespace cellular {
namespace {

// A sinusoidal projection about the mean longitude.
std::vector<City> flattened(std::span<const City> cities) {
  double meridian = 0;
  for (const City city : cities)
    meridian += radians_of(city.y) / static_cast<double>(cities.size());
  std::vector<City> flat;
  flat.reserve(cities.size());
  for (const City city : cities) {
    const double latitude = radians_of(city.x);
    flat.push_back({(radians_of(city.y) - meridian) * std::cos(latitude), latitude});
  }
  return flat;
}

// The cities along x or y, as the gaps between them.
class Axis {
 public:
  Axis(std::span<const City> cities, double City::*coordinate)
      : order_(cities.size()), gaps_(cities.size()) {
    const auto at = [&](int city) { return cities[city].*coordinate; };
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), [&](int a, int b) { return at(a) < at(b); });
    for (size_t i = 1; i < order_.size(); ++i) gaps_[i] = at(order_[i]) - at(order_[i - 1]);
  }

  double length() const { return std::accumulate(gaps_.begin(), gaps_.end(), 0.0); }

  // The length without the few widest gaps, among many.
  double bulk() const {
    constexpr ptrdiff_t kMostLeftOut = 16;
    constexpr ptrdiff_t kGapsForEachLeftOut = 16;
    std::vector<double> gaps = gaps_;
    std::sort(gaps.begin(), gaps.end());
    const auto first = std::upper_bound(gaps.begin(), gaps.end(), 0.0);
    const ptrdiff_t left_out = min((gaps.end() - first) / kGapsForEachLeftOut, kMostLeftOut);
    return std::accumulate(first, gaps.end() - left_out, 0.0);
  }

  void narrow_gaps_to(double widest) {
    for (double& gap : gaps_) gap = min(gap, widest);
  }

  // Returns the extent, which is about the length over `unit`.
  int place(std::vector<Point>& points, int32_t Point::*coordinate, double unit) const {
    double along = 0;
    for (size_t i = 0; i < order_.size(); ++i)
      points[order_[i]].*coordinate = static_cast<int>((along += gaps_[i]) / unit);
    return points[order_.back()].*coordinate + 1;
  }

 private:
  std::vector<int> order_;
  std::vector<double> gaps_;
};

// A far outlier would leave all the other cities in one cell, so wide empty bands are narrowed.
std::vector<Point> points_of(std::span<const City> cities, Point& extent) {
  Axis across(cities, &City::x);
  Axis down(cities, &City::y);
  const double bulk = max(across.bulk(), down.bulk());
  across.narrow_gaps_to(bulk);
  down.narrow_gaps_to(bulk);
  constexpr int kLongest = (1 << kCoordinateBits) - 2;
  const double unit =
      max(max(across.length(), down.length()) / kLongest, std::numeric_limits<double>::min());
  std::vector<Point> points(cities.size());
  extent = {across.place(points, &Point::x, unit), down.place(points, &Point::y, unit)};
  return points;
}

}  // namespace

Atlas::Atlas(Workspace& workspace, std::span<const City> all, const TourOptions& options)
    : cities(all.size()) {
  const std::vector<Point> at = options.metric == TourMetric::geo
                                    ? points_of(flattened(all), extent)
                                    : points_of(all, extent);
  const BufferedCells cells =
      BufferedCells::make(workspace, options.matrix, extent, static_cast<int>(all.size()));
  const auto key = [&](int city) {
    const int cell = cells.matrix.lattice.index_of(cells.matrix.cell_of(at[city]));
    return std::tuple(cell, at[city].y, at[city].x);
  };
  std::iota(cities.begin(), cities.end(), 0);
  std::stable_sort(cities.begin(), cities.end(), [&](int a, int b) { return key(a) < key(b); });
  for (int i = 0; i < std::ssize(cities); ++i) {
    if (i > 0 && key(cities[i]) == key(cities[i - 1])) continue;
    points.push_back(at[cities[i]]);
    first_city.push_back(i);
  }
  first_city.push_back(static_cast<int>(cities.size()));

  auto* const uploaded = workspace.array<Point>(points.size());
  workspace.executor().copy(uploaded, points.data(), points.size());
  workspace.executor().launch(RefreshCells{uploaded, count(), cells}, {});
  data = {cells, uploaded};
}

}  // namespace cellular
