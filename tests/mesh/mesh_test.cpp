#include "cellular/mesh.h"

#include <rapidcheck.h>

#include <cfloat>
#include <cmath>
#include <numeric>

#include "matrix/topologies.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{180, 132};
constexpr Preset kPresets[] = {Preset::fast, Preset::balanced, Preset::quality, Preset::reference};

bool is_on_disc(double x, double y) { return std::hypot(x - 110, y - 60) < 35; }

// A disc in front of a floor.
Pixels<float> scene() {
  Pixels<float> map(kSize.width, kSize.height);
  for (const auto [x, y] : positions(kSize))
    map.at(x, y) = is_on_disc(x, y) ? 40 : 8 + static_cast<float>(y) / 16;
  return map;
}

Mesh mesh_of(const Pixels<float>& map, const MeshOptions& options = {}) {
  return MeshBuilder(options, sharing(host_executor())).build(map.view());
}

double twice_the_area(MeshVertex a, MeshVertex b, double x, double y) {
  return (double{b.x} - a.x) * (y - a.y) - (double{b.y} - a.y) * (x - a.x);
}

// Triangles that all face one way, and whose areas add up to the map's, tile it.
bool tiles(const Mesh& mesh, const Pixels<float>& map) {
  double total = 0;
  for (const auto [a, b, c] : mesh.triangles) {
    const MeshVertex last = mesh.vertices.at(c);
    const double area = twice_the_area(mesh.vertices.at(a), mesh.vertices.at(b), last.x, last.y);
    if (area <= 0) return false;
    total += area / 2;
  }
  return std::abs(total - (map.width - 1) * (map.height - 1)) < 1e-6;
}

// Eq. 2.5, by colouring the pixels. The honeycomb's centres are every third vertex.
double cost_by_definition(const Mesh& mesh, const Pixels<float>& map) {
  std::vector<double> weights(mesh.vertices.size());
  for (const auto& corners : mesh.triangles) {
    const auto at = [&](int i) { return mesh.vertices[corners[i % 3]]; };
    const auto [top, bottom] = std::minmax({at(0).y, at(1).y, at(2).y});
    double weight = 0;
    for (auto y = static_cast<int>(top); y <= static_cast<int>(bottom); ++y) {
      for (int x = 0; x < map.width; ++x) {
        const auto is_inside = [&](int i) {
          return twice_the_area(at(i), at(i + 1), x + 1e-6, y + 1e-11) > 0;
        };
        if (is_inside(0) && is_inside(1) && is_inside(2)) weight += map.at(x, y);
      }
    }
    for (const int corner : corners) weights[corner] += weight;
  }
  std::vector<double> cells;
  for (const auto [column, row] : positions({mesh.columns - 1, mesh.rows - 1})) {
    if (column > 0 && row > 0 && (2 * column + row % 2) % 3 == 0)
      cells.push_back(weights[row * mesh.columns + column]);
  }
  const double total = std::accumulate(cells.begin(), cells.end(), 0.0);
  double deviation = 0;
  for (const double cell : cells) deviation += std::abs(cell - total / cells.size());
  return 100 * deviation / total;
}

TEST(Mesh, EveryPresetFollowsTheMapAndReportsItsTrueCost) {
  const Pixels<float> map = scene();
  const Mesh regular = mesh_of(map, {.effort = {true, {}, {}, 0}});
  EXPECT_GT(regular.cost, 40);
  for (const Preset preset : kPresets) {
    const Mesh mesh = mesh_of(map, {.effort = MeshEffort::of(preset)});
    EXPECT_EQ(mesh.vertices.size(), kSize.width * kSize.height / 36);
    EXPECT_TRUE(tiles(mesh, map)) << name_of(preset);
    EXPECT_NEAR(mesh.cost, cost_by_definition(mesh, map), 0.01) << name_of(preset);
    EXPECT_LT(mesh.cost, 15) << name_of(preset);
  }
}

TEST(Mesh, InnerVerticesHaveSixTrianglesAndTheDisparityUnderThem) {
  const Pixels<float> map = scene();
  const Mesh mesh = mesh_of(map);
  std::vector<int> triangles_at(mesh.vertices.size());
  for (const auto& corners : mesh.triangles) {
    for (const int corner : corners) ++triangles_at[corner];
  }
  for (const auto [column, row] : positions({mesh.columns, mesh.rows})) {
    const int i = row * mesh.columns + column;
    const bool is_inner = column % (mesh.columns - 1) != 0 && row % (mesh.rows - 1) != 0;
    EXPECT_EQ(triangles_at[i] == 6, is_inner);
    const auto [x, y, disparity] = mesh.vertices[i];
    EXPECT_EQ(disparity, map.at(std::lround(x), std::lround(y)));
  }
}

TEST(Mesh, NeverFoldsForAnyMapOrOptions) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    const auto levels = noise<uint8_t>({pick(1, 8), pick(1, 8)}, 1, pick(0, 99));
    const int unknown_below = pick(0, 256);
    Pixels<float> map(pick(2, 90), pick(2, 60));
    for (const auto [x, y] : positions({map.width, map.height})) {
      const int level = levels.at(x * levels.width / map.width, y * levels.height / map.height);
      map.at(x, y) = level < unknown_below ? 0 : static_cast<float>(level);
    }
    if (pick(0, 2) == 0) map.at(pick(0, map.width - 1), pick(0, map.height - 1)) = 1e30F;
    const auto radius = static_cast<float>(pick(0, 12));
    const Mesh mesh = mesh_of(map, {.spacing = pick(2, 12),
                                    .matrix = {kTopologies[pick(0, 2)], pick(0, 2)},
                                    .effort = {pick(0, 1) == 1,
                                               {1, 1, radius, 0, pick(0, 12)},
                                               {1, 1, radius, 0, pick(0, 2)},
                                               pick(0, 12)}});
    RC_ASSERT(tiles(mesh, map));
    RC_ASSERT(std::isfinite(mesh.cost));
  }));
}

TEST(Mesh, TheLongestMapsAreTiledToo) {
  for (const Size size : {Size{kMaxImageSide, 2}, Size{5, kMaxImageSide}}) {
    Pixels<float> map(size.width, size.height);
    map.at(1, 1) = 9;
    EXPECT_TRUE(tiles(mesh_of(map, {.spacing = 2, .effort = {false, {}, {}, 2}}), map)) << size;
  }
}

TEST(Mesh, UnknownPixelsAttractNoVerticesAndGiveNoneTheirDisparity) {
  for (const float unknown : {0.F, INFINITY, FLT_MAX}) {
    Pixels<float> map(kSize.width, kSize.height);
    for (const auto [x, y] : positions(kSize)) map.at(x, y) = is_on_disc(x, y) ? 7 : unknown;
    const Mesh mesh = mesh_of(map);
    const auto on_disc =
        std::ranges::count_if(mesh.vertices, [](MeshVertex at) { return is_on_disc(at.x, at.y); });
    EXPECT_GT(on_disc, 0.7 * mesh.vertices.size());
    for (const MeshVertex& vertex : mesh.vertices) ASSERT_EQ(vertex.disparity, 7);
  }
}

TEST(Mesh, AnEmptyMapGetsTheEvenMeshOfAFlatOne) {
  for (const float value : {0.F, 5.F}) {
    const Pixels<float> map(kSize.width, kSize.height, 1, value);
    const Mesh mesh = mesh_of(map);
    EXPECT_TRUE(tiles(mesh, map));
    EXPECT_LT(cost_by_definition(mesh, {kSize.width, kSize.height, 1, 1}), 6);
    for (const MeshVertex& vertex : mesh.vertices) ASSERT_EQ(vertex.disparity, value);
  }
}

TEST(Mesh, EveryOptionChangesIt) {
  const Pixels<float> map = scene();
  const double usual = mesh_of(map).cost;
  const auto changes = [&](const auto& change) {
    MeshOptions options;
    change(options);
    return mesh_of(map, options).cost != usual;
  };
  EXPECT_TRUE(changes([](MeshOptions& o) { o.spacing = 7; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { o.matrix.topology = Topology::quad; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { o.matrix.search_range = 1; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { o.seed = 1; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { o.effort.starts_regular = true; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { o.effort.batch.rounds = 1; }));
  EXPECT_TRUE(changes([](MeshOptions& o) { ++o.effort.sweeps; }));
  for (const auto parameter : {&SomSchedule::first_rate, &SomSchedule::last_rate,
                               &SomSchedule::first_radius, &SomSchedule::last_radius}) {
    EXPECT_TRUE(changes([&](MeshOptions& o) { o.effort.online.*parameter *= 0.1F; }));
  }
}

TEST(Mesh, BadInputIsNamed) {
  Pixels<float> map = scene();
  map.at(9, 30) = NAN;
  EXPECT_THAT([&] { mesh_of(map); }, fails_with("the disparity map is NaN at x = 9, y = 30"));
  map.at(17, 4) = -2;
  EXPECT_THAT([&] { mesh_of(map); }, fails_with("is negative (-2) at x = 17, y = 4"));
  EXPECT_THAT([&] { mesh_of({1, 9}); }, fails_with("is 1x9; a mesh needs 2 pixels a side"));
  EXPECT_THAT([&] { mesh_of({}); }, fails_with("the disparity map is empty"));
  EXPECT_THAT([&] { mesh_of(map, {.spacing = 1}); }, fails_with("spacing is 1"));
  EXPECT_THAT([&] { mesh_of({4100, 4100}, {.spacing = 2}); }, fails_with("4202500 vertices"));
  const MeshEffort too_wide{false, {1, 1, 65, 1, 1}, {}, 0};
  EXPECT_THAT([&] { mesh_of(map, {.effort = too_wide}); }, fails_with("online_first_radius is 65"));
}

}  // namespace
}  // namespace cellular::testing
