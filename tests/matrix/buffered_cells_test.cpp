#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "matrix/probes.h"
#include "matrix/topologies.h"
#include "support/bench.h"
#include "support/executors.h"
#include "support/planes.h"

namespace cellular::testing {
namespace {

std::vector<Point> scatter(int count, Point corner, Point size, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<Point> points(count);
  for (Point& point : points) {
    point = {corner.x + static_cast<int>(random() % size.x),
             corner.y + static_cast<int>(random() % size.y)};
  }
  return points;
}

struct Layout {
  const char* name;
  Point extent;
  std::vector<Point> points;
};

std::vector<Layout> layouts() {
  constexpr int kFarthest = (1 << 20) - 1;
  std::vector<Point> two_clusters = scatter(200, {10, 6000}, {900, 500}, 8);
  std::ranges::copy(scatter(200, {7000, 900}, {300, 700}, 9), back_inserter(two_clusters));
  return {{"even", {900, 500}, scatter(300, {}, {900, 500}, 1)},
          {"clustered", {4000, 4000}, scatter(300, {3000, 100}, {40, 40}, 2)},
          {"two clusters", {9000, 7000}, two_clusters},
          {"all in one place", {500, 500}, scatter(200, {250, 250}, {1, 1}, 3)},
          {"many ties", {24, 24}, scatter(150, {}, {24, 24}, 4)},
          {"collinear", {5000, 1}, scatter(60, {}, {5000, 1}, 5)},
          {"beyond the matrix", {300, 300}, scatter(100, {}, {900, 900}, 6)},
          {"one point", {700, 90}, {{699, 0}}},
          {"the largest coordinates", {kFarthest, kFarthest}, {{kFarthest, kFarthest}, {0, 9}}}};
}

BufferedCells filled_cells(Workspace& workspace, const Layout& layout,
                           const MatrixOptions& options) {
  const auto count = static_cast<int>(layout.points.size());
  const BufferedCells cells = BufferedCells::make(workspace, options, layout.extent, count);
  workspace.executor().launch(RefreshCells{upload(workspace, layout.points), count, cells}, {});
  return cells;
}

// Of the points whose cells are within range; -1 if there are none.
int nearest_by_brute_force(const BufferedCells& cells, const std::vector<Point>& points,
                           Point query) {
  const CellMatrix& matrix = cells.matrix;
  std::pair<int64_t, int> best{INT64_MAX, -1};
  for (int i = 0; i < std::ssize(points); ++i) {
    const int64_t across = points[i].x - query.x;
    const int64_t down = points[i].y - query.y;
    if (matrix.lattice.steps_between(matrix.cell_of(query), matrix.cell_of(points[i])) <=
        cells.range)
      best = std::min(best, {across * across + down * down, i});
  }
  return best.second;
}

TEST(BufferedCells, HoldEveryPointOnceInTheCellThatCoversIt) {
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const Topology topology : kTopologies) {
      for (const Layout& layout : layouts()) {
        SCOPED_TRACE(text(name, ", ", name_of(topology), ", ", layout.name));
        Workspace workspace(*executor);
        const BufferedCells cells = filled_cells(workspace, layout, {topology});
        const Lattice& lattice = cells.matrix.lattice;
        const auto starts = download(*executor, cells.starts, lattice.count() + 1);
        const auto entries = download(*executor, cells.entries, layout.points.size());
        std::vector<int> times_held(layout.points.size());
        for (int cell = 0; cell < lattice.count(); ++cell) {
          for (int i = starts[cell]; i < starts[cell + 1]; ++i) {
            const Point point = layout.points.at(entries.at(i).index);
            ++times_held[entries[i].index];
            EXPECT_TRUE(entries[i].at.x == point.x && entries[i].at.y == point.y);
            EXPECT_EQ(cell, lattice.index_of(cells.matrix.cell_of(point)));
          }
        }
        EXPECT_EQ(times_held, std::vector<int>(layout.points.size(), 1));
      }
    }
  }
}

void expect_brute_force(const MatrixOptions& options) {
  for (const Layout& layout : layouts()) {
    std::vector<Point> queries = scatter(400, {}, layout.extent, 7);
    queries.insert(queries.end(), layout.points.begin(), layout.points.end());
    std::vector<int32_t> expected;
    for (const auto& [name, executor] : every_lane_layer()) {
      Workspace workspace(*executor);
      const BufferedCells cells = filled_cells(workspace, layout, options);
      for (size_t i = expected.size(); i < queries.size(); ++i)
        expected.push_back(nearest_by_brute_force(cells, layout.points, queries[i]));
      auto* const found = workspace.array<int32_t>(queries.size());
      executor->launch(FindNearest{cells, upload(workspace, queries), found},
                       {static_cast<int>(queries.size())});
      EXPECT_EQ(download(*executor, found, queries.size()), expected)
          << name << ", " << name_of(options.topology) << ", " << layout.name;
    }
  }
}

TEST(SpiralSearch, EqualsBruteForce) {
  for (const Topology topology : kTopologies) expect_brute_force({topology});
}

TEST(SpiralSearch, WithARangeEqualsBruteForceOnThoseRings) {
  for (const Topology topology : kTopologies) {
    for (const int range : {1, 4}) expect_brute_force({topology, range});
  }
}

TEST(Teamwork, ScansAndFindsTheLeastAsOneThreadWould) {
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const int count : {1, 15, 16, 17, 4096, 4097, 9001}) {
      std::mt19937 random(count);
      std::vector<int32_t> values(count);
      for (int32_t& value : values) value = static_cast<int32_t>(random() % 90000) - 20000;
      std::vector<int32_t> scanned(count);
      std::exclusive_scan(values.begin(), values.end(), scanned.begin(), 0);

      Workspace workspace(*executor);
      const ScanAndFindLeast kernel{upload(workspace, values), count, workspace.array<int32_t>(2)};
      executor->launch(kernel, {});
      EXPECT_EQ(download(*executor, kernel.values, count), scanned) << name << ", " << count;
      EXPECT_EQ(download(*executor, kernel.results, 2),
                std::vector({scanned.back() + values.back(),
                             *std::min_element(values.begin(), values.end())}));
    }
  }
}

TEST(VoronoiPartition, GivesEachPointTheFirstOfItsNearestSites) {
  const auto scattered = [](uint32_t seed, int count) {
    const auto at = uniform<int>({count, 1}, 2, 0, 99, seed);
    return computed<Point>({count, 1}, 1,
                           [&](int i, int, int) {
                             return Point{at.at(i, 0, 0), at.at(i, 0, 1)};
                           })
        .values;
  };
  const std::vector<Point> points = scattered(1, 300);
  const std::vector<Point> sites = scattered(2, 40);
  std::vector<int32_t> expected;
  for (const Point at : points) {
    const auto squared = [&](Point site) {
      return (site.x - at.x) * (site.x - at.x) + (site.y - at.y) * (site.y - at.y);
    };
    expected.push_back(
        static_cast<int32_t>(std::ranges::min_element(sites, {}, squared) - sites.begin()));
  }
  for (Bench& on : benches()) {
    const auto in_cells = [&](const std::vector<Point>& all) {
      const auto count = static_cast<int>(all.size());
      const PointData data{BufferedCells::make(on.workspace, {}, {100, 100}, count), on.array(all)};
      on.launch(RefreshCells{data.points, count, data.cells});
      return data;
    };
    const PartitionPoints kernel{in_cells(points), in_cells(sites).cells,
                                 on.workspace.array<int32_t>(300)};
    on.executor->launch(kernel, grid_of(kernel.data.lattice()));
    EXPECT_EQ(on.executor->download(kernel.nearest, 300), expected) << on.name;
  }
}

}  // namespace
}  // namespace cellular::testing
