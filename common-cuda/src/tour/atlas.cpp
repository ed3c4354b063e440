#include "tour/atlas.h"

#include <algorithm>
#include <numeric>

#include "runtime/workspace.h"
#include "tour/chart.h"

namespace cellular {
namespace {

// From 0 to below `count`, by rising key and then by index.
template <class Key>
std::vector<int> indices_by(size_t count, const Key& key) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::stable_sort(indices.begin(), indices.end(), [&](int a, int b) { return key(a) < key(b); });
  return indices;
}

}  // namespace

Atlas::Atlas(Workspace& workspace, std::span<const City> all, const TourOptions& options)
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

  const Chart chart(distinct, options);
  extent = chart.extent;
  const BufferedCells cells =
      BufferedCells::make(workspace, options.matrix, extent, static_cast<int>(distinct.size()));
  const auto cell = [&](int i) {
    return cells.matrix.lattice.index_of(cells.matrix.cell_of(chart.points[i]));
  };
  for (const int i : indices_by(distinct.size(), cell)) {
    points.push_back(chart.points[i]);
    first_city.push_back(firsts[i]);
  }
  auto* const uploaded = workspace.array<Point>(points.size());
  workspace.executor().copy(uploaded, points.data(), points.size());
  workspace.executor().launch(RefreshCells{uploaded, count(), cells}, {});
  data = {cells, uploaded};
}

}  // namespace cellular
