#include "mesh/surface.h"

#include <cmath>
#include <numeric>

namespace cellular {
namespace {

void spread_disparities(const Triangles& triangles, std::vector<MeshVertex>& vertices) {
  std::vector<int> known;
  for (int i = 0; i < std::ssize(vertices); ++i) {
    if (vertices[i].disparity > 0) known.push_back(i);
  }
  const int columns = triangles.lattice.columns;
  for (size_t done = 0; done < known.size() && known.size() < vertices.size(); ++done) {
    const int from = known[done];
    triangles.for_those_at({from % columns, from / columns}, [&](int, int next, int last) {
      for (const int to : {next, last}) {
        if (vertices[to].disparity > 0) continue;
        vertices[to].disparity = vertices[from].disparity;
        known.push_back(to);
      }
    });
  }
}

}  // namespace

Mesh make_surface(const Triangles& triangles, const SpiralCells& pixels,
                  std::span<const Point> vertices, std::span<const float> disparities) {
  Mesh mesh{triangles.lattice.columns, triangles.lattice.rows, {}, {}};
  const auto in_pixels = [&](int at) {
    return std::ldexp(static_cast<float>(at - pixels.middle_of(0)), -pixels.bits);
  };
  mesh.vertices.reserve(vertices.size());
  for (size_t i = 0; i < vertices.size(); ++i)
    mesh.vertices.push_back({in_pixels(vertices[i].x), in_pixels(vertices[i].y), disparities[i]});
  spread_disparities(triangles, mesh.vertices);

  mesh.triangles.reserve(triangles.count());
  for (int row = 0; row < triangles.rows(); ++row) {
    for (int column = 0; column < triangles.columns(); ++column) {
      const Array<int, 3> corners = triangles.corners(column, row);
      mesh.triangles.push_back({corners[0], corners[1], corners[2]});
    }
  }
  return mesh;
}

double honeycomb_cost(const Triangles& triangles, std::span<const int64_t> masses) {
  std::vector<double> cells;
  for (int row = 1; row + 1 < triangles.lattice.rows; ++row) {
    for (int column = 1; column + 1 < triangles.lattice.columns; ++column) {
      if (triangles.colour_of({column, row}) != 0) continue;
      double& cell = cells.emplace_back();
      triangles.for_those_at({column, row}, [&](int triangle, int, int) {
        cell += static_cast<double>(masses[triangle]);
      });
    }
  }
  const double total = std::accumulate(cells.begin(), cells.end(), 0.0);
  if (total == 0) return 0;
  double deviation = 0;
  for (const double cell : cells)
    deviation += std::abs(cell - total / static_cast<double>(cells.size()));
  return 100 * deviation / total;
}

}  // namespace cellular
