// What superpixels, meshes and tours share: self-organizing maps (SOM), whose neurons are found
// through a cellular matrix. docs/som.md describes both.
#pragma once

#include <string_view>

#include "cellular/export.h"

namespace cellular {

/// How the plane is tiled. A tile has 8, 4 or 6 others one step away.
enum class Topology { quad, rhombus, hexagonal };

/// "quad", "rhombus" or "hexagonal".
CELLULAR_API std::string_view name_of(Topology topology);

inline constexpr int kMaxSearchRange = 1 << 16;

struct MatrixOptions {
  Topology topology = Topology::hexagonal;
  /// The rings of cells that a spiral search may add to the one that it starts in. A point with no
  /// neuron that near teaches none. 0 means no limit.
  int search_range = 0;
};

inline constexpr float kMaxSomRadius = 64;
inline constexpr int kMaxSomRounds = 100000;

/// The five parameters of a SOM. Both pairs fall geometrically from the first round to the last.
struct SomSchedule {
  /// Alpha: the share of the way to a point that its winner moves; 1e-6 to 1.
  float first_rate = 1;
  float last_rate = 1;
  /// Sigma: neurons up to this many steps from the winner move too; 0 to kMaxSomRadius. Below 1
  /// only the winner does, so the defaults make a batch SOM plain k-means.
  float first_radius = 0;
  float last_radius = 0;
  int rounds = 0;  ///< Up to kMaxSomRounds.

  bool operator==(const SomSchedule&) const = default;
};

}  // namespace cellular
