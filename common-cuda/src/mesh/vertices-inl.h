#pragma once

#include <cfloat>

#include "mesh/vertices.h"
#include "som/sampling-inl.h"

namespace cellular::LANE_LAYER {

/// The middle of the last pixel.
LANE_FN Point far_corner(const SpiralCells& pixels) {
  return {pixels.middle_of(pixels.width - 1), pixels.middle_of(pixels.height - 1)};
}

/// The nearest point to `to` at which a vertex may be.
LANE_FN Point within_bounds(const MeshShape& mesh, Site vertex, Point to) {
  const auto bound = [&](int at, int index, int count, int high) {
    const int low = mesh.pixels.middle_of(0);
    return index == 0 ? low : index == count - 1 ? high : clamp(at, low, high);
  };
  const Lattice& lattice = mesh.triangles.lattice;
  return {bound(to.x, vertex.column, lattice.columns, far_corner(mesh.pixels).x),
          bound(to.y, vertex.row, lattice.rows, far_corner(mesh.pixels).y)};
}

LANE_FN void run(const StartMesh& k, Item at) {
  const Lattice& lattice = k.mesh.triangles.lattice;
  const SpiralCells& pixels = k.mesh.pixels;
  const auto share_of = [](int index, float offset, int count) {
    return clamp((static_cast<float>(index) + offset) / static_cast<float>(count - 1), 0, 1);
  };
  const auto y_at = [&](float offset) {
    return y_at_share(k.density, share_of(at.y, offset, lattice.rows), pixels.bits);
  };
  // A little of the regular mesh keeps the vertices apart, however uneven the density is.
  constexpr float kRegularPart = 1.F / 16;
  const auto mixed = [&](int by_mass, float share, int side, int high) {
    const float uneven = static_cast<float>(by_mass) / static_cast<float>(side);
    const float along = k.is_regular ? share : uneven + kRegularPart * (share - uneven);
    const int low = pixels.middle_of(0);
    return low + static_cast<int>(along * static_cast<float>(high - low));
  };
  const float across = share_of(at.x, at.y % 2 == 0 ? -0.25F : 0.25F, lattice.columns);
  // A row follows the density in this share of the rows on either side. Less shears the mesh.
  constexpr float kBand = 0.15F;
  const float band = 1 + kBand * static_cast<float>(lattice.rows);
  const Interval rows{y_at(-band) >> pixels.bits, y_at(band) >> pixels.bits};
  const Point start{
      mixed(x_at_share(k.density, across, rows, pixels.bits), across, pixels.extent().x,
            far_corner(pixels).x),
      mixed(y_at(0), share_of(at.y, 0, lattice.rows), pixels.extent().y, far_corner(pixels).y)};
  put(k.mesh.vertices + lattice.index_of({at.x, at.y}), within_bounds(k.mesh, {at.x, at.y}, start));
}
CELLULAR_KERNEL(StartMesh);

/// Takes the longest of a step and its halves that shrinks no triangle by more than half, and none
/// to less than a pixel's 64th.
LANE_FN void advance(const MeshShape& mesh, Site vertex, Point goal) {
  constexpr int kHalvings = 4;
  const int64_t sliver = int64_t{1} << (2 * mesh.pixels.bits - 5);
  Point* const own = mesh.vertices + mesh.triangles.lattice.index_of(vertex);
  const Point from = get(own);
  Point to = within_bounds(mesh, vertex, goal);
  for (int attempt = 0; attempt <= kHalvings; ++attempt) {
    bool is_safe = true;
    mesh.triangles.for_those_at(vertex, [&](int /*triangle*/, int next, int last) {
      const Point b = get(mesh.vertices + next);
      const Point c = get(mesh.vertices + last);
      const int64_t before = twice_the_area(from, b, c);
      is_safe = is_safe && twice_the_area(to, b, c) >= max(before / 2, min(before, sliver));
    });
    if (is_safe) return put(own, to);
    to = {(from.x + to.x) / 2, (from.y + to.y) / 2};
  }
}

/// Calls f(Site) for the item's vertex of this colour, if it has one.
template <class F>
LANE_FN void for_coloured(const Triangles& triangles, int colour, Item at, const F& f) {
  const int end = min((at.x + 1) * Triangles::kColours, triangles.lattice.columns);
  for (int column = at.x * Triangles::kColours; column < end; ++column) {
    if (triangles.colour_of({column, at.y}) == colour) f(Site{column, at.y});
  }
}

LANE_FN void run(const AdvanceVertices& k, Item at) {
  for_coloured(k.mesh.triangles, k.colour, at, [&](Site vertex) {
    advance(k.mesh, vertex, get(k.goals + k.mesh.triangles.lattice.index_of(vertex)));
  });
}
CELLULAR_KERNEL(AdvanceVertices);

LANE_FN void run(const WeighTriangles& k, Item at) {
  const SpiralCells& pixels = k.mesh.pixels;
  const Array<int, 3> indices = k.mesh.triangles.corners(at.x, at.y);
  Array<Point, 3> corners;
  for (int i = 0; i < 3; ++i) corners[i] = get(k.mesh.vertices + indices[i]);
  // The first pixel whose middle is at `position` or beyond.
  const auto first_from = [&](int position) {
    return (position + pixels.middle_of(0) - 1) >> pixels.bits;
  };
  const int top = min(corners[0].y, min(corners[1].y, corners[2].y));
  const int bottom = max(corners[0].y, max(corners[1].y, corners[2].y));
  int64_t mass = 0;
  for (int row = first_from(top); row < first_from(bottom); ++row) {
    const int y = pixels.middle_of(row);
    const int64_t* const above = k.density.mass.row(row);
    // Clockwise, one edge goes down on the right, and one up on the left.
    LANE_UNROLL for (int i = 0; i < 3; ++i) {
      const Point from = corners[i];
      const Point to = corners[(i + 1) % 3];
      const bool goes_down = from.y < to.y;
      const Point high = goes_down ? from : to;
      const Point low = goes_down ? to : from;
      if (y < high.y || y >= low.y) continue;
      const int64_t sum = int64_t{high.x} * (low.y - y) + int64_t{low.x} * (y - high.y);
      const int x = first_from(static_cast<int>(ceil_div(sum, low.y - high.y)));
      const int64_t to_the_left = get(above + k.density.mass.pitch + x) - get(above + x);
      mass += goes_down ? to_the_left : -to_the_left;
    }
  }
  const int triangle = at.y * k.mesh.triangles.columns() + at.x;
  put(k.masses + triangle, mass);
  put(k.densities + triangle, static_cast<float>(mass) / static_cast<float>(twice_the_area(
                                                             corners[0], corners[1], corners[2])));
}
CELLULAR_KERNEL(WeighTriangles);

// A triangle's mass is nearly its density times its area, which is linear in a corner. So the least
// squares of the masses' errors and of the edges' lengths is a system of two equations.
LANE_FN void balance(const BalanceVertices& k, Site vertex) {
  // The weight of the lengths. More gives shapelier triangles, and a higher cost.
  constexpr float kStiffness = 0.05F;
  // The share of the way that is gone. A whole step chases the noise of a sparse map.
  constexpr float kDamping = 0.6F;
  const MeshShape& mesh = k.mesh;
  const float each =
      static_cast<float>(mesh.triangles.count()) / static_cast<float>(get(k.density.total()));
  const Point own = get(mesh.vertices + mesh.triangles.lattice.index_of(vertex));
  float xx = 0, xy = 0, yy = 0, pull_x = 0, pull_y = 0;  // Of the masses.
  float edges = 0, squares = 0, edge_x = 0, edge_y = 0;
  mesh.triangles.for_those_at(vertex, [&](int triangle, int next, int last) {
    const Point b = get(mesh.vertices + next);
    const Point c = get(mesh.vertices + last);
    const float density = each * get(k.densities + triangle);
    const float shortfall = 1 - density * static_cast<float>(twice_the_area(own, b, c));
    const float by_x = density * static_cast<float>(b.y - c.y);
    const float by_y = density * static_cast<float>(c.x - b.x);
    xx += by_x * by_x;
    xy += by_x * by_y;
    yy += by_y * by_y;
    pull_x += by_x * shortfall;
    pull_y += by_y * shortfall;
    edges += 2;
    squares += static_cast<float>(squared_distance(own, b) + squared_distance(own, c));
    edge_x += static_cast<float>(b.x + c.x - 2 * own.x);
    edge_y += static_cast<float>(b.y + c.y - 2 * own.y);
  });
  const float spring = kStiffness * edges / squares;
  xx += spring * edges;
  yy += spring * edges;
  pull_x += spring * edge_x;
  pull_y += spring * edge_y;
  const Lattice& lattice = mesh.triangles.lattice;
  // A vertex on the border slides along it.
  if (vertex.column % (lattice.columns - 1) == 0 || vertex.row % (lattice.rows - 1) == 0) xy = 0;
  const float scale = kDamping / (xx * yy - xy * xy);
  const auto step = [&](float amount) {
    constexpr float kLongest = 1 << kCoordinateBits;
    return static_cast<int>(clamp(amount * scale, -kLongest, kLongest));
  };
  advance(mesh, vertex,
          {own.x + step(pull_x * yy - pull_y * xy), own.y + step(pull_y * xx - pull_x * xy)});
}

LANE_FN void run(const BalanceVertices& k, Item at) {
  for_coloured(k.mesh.triangles, k.colour, at, [&](Site vertex) { balance(k, vertex); });
}
CELLULAR_KERNEL(BalanceVertices);

LANE_FN void run(const LiftVertices& k, Item at) {
  const auto known = [&](Site pixel) {
    const float value = get(k.disparity.row(pixel.row) + pixel.column);
    return value > 0 && value < FLT_MAX ? value : 0;
  };
  const int index = k.mesh.triangles.lattice.index_of({at.x, at.y});
  const Lattice pixels =
      Lattice::of_pixels(Topology::rhombus, k.disparity.width, k.disparity.height);
  const Site under = k.mesh.pixels.pixel_of(get(k.mesh.vertices + index));
  put(k.lifted + index,
      known(spiral_find(pixels, under, k.range, [&](Site pixel) { return known(pixel) > 0; })));
}
CELLULAR_KERNEL(LiftVertices);

}  // namespace cellular::LANE_LAYER
