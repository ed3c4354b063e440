// From placed vertices to the caller's mesh, on the host.
#pragma once

#include <span>

#include "cellular/mesh.h"
#include "mesh/vertices.h"

namespace cellular {

/// A vertex whose disparity is 0 takes that of the nearest one, in steps, that has another.
Mesh make_surface(const Triangles& triangles, const SpiralCells& pixels,
                  std::span<const Point> vertices, std::span<const float> disparities);

/// Eq. 2.5, in percent, from the triangles' masses.
double honeycomb_cost(const Triangles& triangles, std::span<const int64_t> masses);

}  // namespace cellular
