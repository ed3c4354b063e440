// The kernels that place a mesh's vertices. The mesh starts with no folded triangle, and no move
// folds one. Its outermost vertices stay on the middles of the map's outermost pixels.
#pragma once

#include "som/density.h"

namespace cellular {

// The triangles of a hexagonal lattice. Each four sites of two rows and two columns make two.

struct Triangles {
  Lattice lattice;

  CELLULAR_INLINE int columns() const { return 2 * (lattice.columns - 1); }
  CELLULAR_INLINE int rows() const { return lattice.rows - 1; }
  CELLULAR_INLINE int count() const { return columns() * rows(); }

  /// The corners' indices, clockwise as an image is displayed.
  CELLULAR_INLINE Array<int, 3> corners(int column, int row) const {
    const int top = lattice.index_of({column / 2, row});
    const int bottom = top + lattice.columns;
    const bool is_left = column % 2 == 0;
    if (row % 2 == 0)
      return {{is_left ? top : bottom + 1, is_left ? top + 1 : bottom, is_left ? bottom : top + 1}};
    return {{top, is_left ? bottom + 1 : top + 1, is_left ? bottom : bottom + 1}};
  }

  /// Calls f(triangle, next, last) for those at a vertex, with their other corners in order.
  template <class F>
  CELLULAR_INLINE void for_those_at(Site vertex, const F& f) const {
    const int own = lattice.index_of(vertex);
    for (int row = max(vertex.row - 1, 0); row <= min(vertex.row, rows() - 1); ++row) {
      const int end = min(2 * vertex.column + 2, columns());
      for (int column = max(2 * vertex.column - 2, 0); column < end; ++column) {
        const Array<int, 3> all = corners(column, row);
        const int triangle = row * columns() + column;
        if (all[0] == own) f(triangle, all[1], all[2]);
        if (all[1] == own) f(triangle, all[2], all[0]);
        if (all[2] == own) f(triangle, all[0], all[1]);
      }
    }
  }

  /// No two corners of a triangle have the same of these colours. So the vertices of one can all
  /// move at once, and the six triangles about each of them tile the mesh as a honeycomb.
  static constexpr int kColours = 3;
  CELLULAR_INLINE int colour_of(Site vertex) const {
    return lattice.half_steps_to(vertex) % kColours;
  }
};

/// Positive if the corners run clockwise.
CELLULAR_INLINE int64_t twice_the_area(Point a, Point b, Point c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

struct MeshShape {
  Triangles triangles;
  SpiralCells pixels;
  Point* vertices;
};

/// Starts the mesh with straight rows, which cannot fold. An item is a vertex.
struct StartMesh {
  using Shape = Items<80>;
  MeshShape mesh;
  Density density;
  bool is_regular;  ///< Or else the rows share the mass equally, as do the vertices of a row.
};

/// Moves the vertices of one colour as far towards their goals as their triangles allow. An item is
/// three vertices of a row, one of each colour.
struct AdvanceVertices {
  using Shape = Items<60>;
  static constexpr int kRegisters = 128;
  MeshShape mesh;
  int colour;
  const Point* goals;
};

/// Sums the weights of the pixels whose middles are in each triangle. One on an edge goes to the
/// triangle to its right, or below. An item is a triangle.
struct WeighTriangles {
  using Shape = Items<80>;
  MeshShape mesh;
  Density density;
  int64_t* masses;
  float* densities;  ///< The masses, for each unit of twice_the_area.
};

/// Moves the vertices of one colour so that their triangles come nearer to the mean mass, and stay
/// shapely. Items are as in AdvanceVertices.
struct BalanceVertices {
  using Shape = Items<100>;
  static constexpr int kRegisters = 128;
  MeshShape mesh;
  int colour;
  Density density;
  const float* densities;
};

/// Gives each vertex the disparity of a known pixel that is as near as any, or 0 if there is none
/// within `range` pixels. An item is a vertex.
struct LiftVertices {
  using Shape = Items<30>;
  MeshShape mesh;
  Plane<const float> disparity;
  int range;
  float* lifted;
};

}  // namespace cellular
