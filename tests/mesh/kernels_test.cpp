// The kernels that place a mesh's vertices, against their definitions.
#include <algorithm>
#include <array>

#include "mesh/vertices.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{90, 60};
constexpr Size kVertices{9, 7};
constexpr int kBits = 10;
constexpr int kPixel = 1 << kBits;
constexpr int kCount = kVertices.width * kVertices.height;

class MeshKernels : public ::testing::Test {
 protected:
  MeshShape mesh_on(Bench& on) const {
    return {triangles_,
            SpiralCells::make(Topology::hexagonal, kSize.width, kSize.height, kBits, kCount),
            on.array(vertices_)};
  }

  // The shares of the way across and down at which a regular mesh has a vertex.
  static std::array<double, 2> shares_of(int column, int row) {
    const bool is_outer = column == 0 || column == kVertices.width - 1;
    const double stagger = is_outer ? 0 : row % 2 == 0 ? -0.25 : 0.25;
    return {(column + stagger) / (kVertices.width - 1), row / (kVertices.height - 1.)};
  }

  static Point point_at(double across, double down) {
    return {static_cast<int>((0.5 + across * (kSize.width - 1)) * kPixel),
            static_cast<int>((0.5 + down * (kSize.height - 1)) * kPixel)};
  }

  static std::vector<Point> regular() {
    std::vector<Point> all;
    for (const auto [x, y] : positions(kVertices))
      all.push_back(point_at(shares_of(x, y)[0], shares_of(x, y)[1]));
    return all;
  }

  // Calls f(triangle, b, c) with the other corners of each triangle that has the vertex.
  template <class F>
  void for_triangles_at(int vertex, const F& f) const {
    for (const auto [column, row] : positions({triangles_.columns(), triangles_.rows()})) {
      const Array<int, 3> corners = triangles_.corners(column, row);
      for (int i = 0; i < 3; ++i) {
        if (corners[i] != vertex) continue;
        f(row * triangles_.columns() + column, vertices_[corners[(i + 1) % 3]],
          vertices_[corners[(i + 2) % 3]]);
      }
    }
  }

  // Launches a kernel on colour 0. The inner vertices of that colour must go to `expected(index)`,
  // and those of the other colours stay.
  template <class K, class F>
  void expect_moves(Bench& on, const K& kernel, double tolerance, const F& expected) const {
    on.launch(kernel, {ceil_div(kVertices.width, Triangles::kColours), kVertices.height});
    const std::vector<Point> after = on.executor->download(kernel.mesh.vertices, kCount);
    for (const auto [x, y] : positions({kVertices.width - 2, kVertices.height - 2})) {
      const int index = (y + 1) * kVertices.width + x + 1;
      const Point goal =
          triangles_.colour_of({x + 1, y + 1}) == 0 ? expected(index) : vertices_[index];
      EXPECT_NEAR(after[index].x, goal.x, tolerance) << on.name << ' ' << index;
      EXPECT_NEAR(after[index].y, goal.y, tolerance) << on.name << ' ' << index;
    }
  }

  Triangles triangles_{Lattice::of_tiles(Topology::hexagonal, kVertices.width, kVertices.height)};
  std::vector<Point> vertices_ = regular();
};

TEST_F(MeshKernels, TheStartIsRegularOrGivesTheRowsNearlyEqualSharesOfTheMass) {
  const auto weights = computed<uint16_t>(
      kSize, 1, [](int, int y, int) { return y < kSize.height / 2 ? 100 : 300; });
  for (Bench& on : benches()) {
    for (const bool is_regular : {true, false}) {
      const MeshShape mesh = mesh_on(on);
      on.launch(StartMesh{mesh, Density::of(on.workspace, on.plane(weights)), is_regular},
                kVertices);
      for (const auto [x, y] : positions(kVertices)) {
        const auto [across, down] = shares_of(x, y);
        const double by_mass = down < 0.25 ? 2 * down : 0.5 + (down - 0.25) / 1.5;
        const Point expected = point_at(across, is_regular ? down : (15 * by_mass + down) / 16);
        const Point found = on.executor->download(mesh.vertices + y * kVertices.width + x);
        EXPECT_NEAR(found.x, expected.x, 3) << on.name;
        EXPECT_NEAR(found.y, expected.y, 3) << on.name;
      }
    }
  }
}

TEST_F(MeshKernels, AVertexTakesTheLongestHalfOfItsStepThatHalvesNoTriangle) {
  const auto steps = uniform<int>({kCount, 1}, 2, -9 * kPixel, 9 * kPixel, 1);
  std::vector<Point> goals = vertices_;
  for (int i = 0; i < kCount; ++i)
    goals[i] = {goals[i].x + steps.at(i, 0, 0) * 3 / 4, goals[i].y + steps.at(i, 0, 1)};
  const auto expected = [&](int index) {
    const Point from = vertices_[index];
    for (int part = 1;; part *= 2) {
      const Point to{from.x + (goals[index].x - from.x) / part,
                     from.y + (goals[index].y - from.y) / part};
      bool is_safe = true;
      for_triangles_at(index, [&](int, Point b, Point c) {
        is_safe = is_safe && 2 * twice_the_area(to, b, c) >= twice_the_area(from, b, c);
      });
      if (is_safe) return to;
    }
  };
  for (Bench& on : benches())
    expect_moves(on, AdvanceVertices{mesh_on(on), 0, on.array(goals)}, 1, expected);
}

TEST_F(MeshKernels, BalancingGoesPartOfTheWayToTheLeastSquaresOfMassesAndLengths) {
  const auto densities =
      uniform<float>({triangles_.count(), 1}, 1, 70, 130, 2, 0.005 / kPixel / kPixel);
  const auto expected = [&](int index) {
    const Point own = vertices_[index];
    const auto squared = [](Point a, Point b) {
      return std::pow(a.x - b.x, 2) + std::pow(a.y - b.y, 2);
    };
    double mean_square = 0;
    for_triangles_at(index, [&](int, Point b, Point c) {
      mean_square += (squared(own, b) + squared(own, c)) / 12;
    });
    const auto energy = [&](Point at) {
      double total = 0;
      for_triangles_at(index, [&](int triangle, Point b, Point c) {
        const double mass =
            1. * densities.values[triangle] * static_cast<double>(twice_the_area(at, b, c));
        total += std::pow(1 - mass * triangles_.count() / (kSize.width * kSize.height), 2) +
                 0.05 * (squared(at, b) + squared(at, c)) / mean_square;
      });
      return total;
    };
    Point best = own;
    for (Point last{}; last.x != best.x || last.y != best.y;) {
      last = best;
      for (const auto [i, j] : positions({3, 3})) {
        const Point near{last.x + i - 1, last.y + j - 1};
        if (energy(near) < energy(best)) best = near;
      }
    }
    return Point{own.x + (best.x - own.x) * 6 / 10, own.y + (best.y - own.y) * 6 / 10};
  };
  for (Bench& on : benches()) {
    const Density even =
        Density::of(on.workspace, on.plane(Pixels<uint16_t>(kSize.width, kSize.height, 1, 1)));
    expect_moves(on, BalanceVertices{mesh_on(on), 0, even, on.array(densities.values)}, 2,
                 expected);
  }
}

TEST_F(MeshKernels, AVertexIsLiftedToTheFirstOfTheNearestKnownPixelsInRange) {
  constexpr int kRange = 4;
  const auto map = uniform<float>(kSize, 1, -3000, 99, 3);
  std::vector<float> expected;
  for (const Point vertex : vertices_) {
    std::pair<int, float> best{kRange + 1, 0};
    for (const auto [x, y] : positions(kSize)) {
      const int steps = abs(x - vertex.x / kPixel) + abs(y - vertex.y / kPixel);
      if (map.at(x, y) > 0 && steps < best.first) best = {steps, map.at(x, y)};
    }
    expected.push_back(best.second);
  }
  for (Bench& on : benches()) {
    auto* const lifted = on.workspace.array<float>(kCount);
    on.launch(LiftVertices{mesh_on(on), on.plane(map), kRange, lifted}, kVertices);
    EXPECT_EQ(on.executor->download(lifted, kCount), expected) << on.name;
  }
}

}  // namespace
}  // namespace cellular::testing
