// The kernels that place a mesh's vertices. The mesh starts with no folded triangle, and no move
// folds one. Its outermost vertices stay on the middles of the map's outermost pixels.
#pragma once

#include "matrix/spiral_cells.h"
#include "mesh/triangles.h"
#include "som/density.h"

namespace cellular {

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
