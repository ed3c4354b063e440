// A hexagonal mesh over a disparity map, whose vertices are dense in proportion to the disparity:
// a small model of a scene that keeps the most detail for what is near.
//
//   const cellular::Mesh mesh = cellular::MeshBuilder().build(view_of_floats);
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/preset.h"
#include "cellular/som.h"

namespace cellular {

inline constexpr int kMaxMeshVertices = 4'000'000;

/// What a preset sets, in the order of the stages.
struct CELLULAR_API MeshEffort {
  /// Whether the mesh starts regular, as published, and not from a layout that follows the map.
  bool starts_regular = false;
  SomSchedule online;
  SomSchedule batch;
  int sweeps = 0;  ///< Of the local search that evens out the triangles' weights, 0 to 10000.

  static MeshEffort of(Preset preset);
};

struct MeshOptions {
  int spacing = 6;         ///< One vertex for each square of this many pixels a side; at least 2.
  MatrixOptions matrix{};  ///< The mesh itself is hexagonal in any topology.
  std::uint32_t seed = 0;
  MeshEffort effort = MeshEffort::of(kDefaultPreset);
};

struct MeshVertex {
  float x;  ///< In pixels. The mesh runs from 0, the middle of the first, to that of the last.
  float y;
  float disparity;  ///< Of a known pixel nearby; 0 if the map has none.
};

struct Mesh {
  int columns = 0;
  int rows = 0;
  std::vector<MeshVertex> vertices;  ///< Row by row.
  /// They tile the map with no gap or fold. Each has a positive area in x and y, so its normal
  /// points to higher disparity: at the camera.
  std::vector<std::array<int, 3>> triangles;
  /// The thesis's Eq. 2.5, in percent: how far the disparity that a honeycomb cell covers is from
  /// the mean of the cells, on average. A mesh with no inner vertex has no cells, and a cost of 0.
  double cost = 0;
};

/// Throws InvalidArgument as the builder would, so that a caller can refuse settings early.
CELLULAR_API void validate(const MeshOptions& options);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
class CELLULAR_API MeshBuilder {
 public:
  explicit MeshBuilder(const MeshOptions& options = {}, const Execution& execution = {});
  MeshBuilder(MeshBuilder&& other) noexcept;
  MeshBuilder& operator=(MeshBuilder&& other) noexcept;
  ~MeshBuilder();

  const MeshOptions& options() const;
  void set_options(const MeshOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The map has at least 2 by 2 pixels. Where it is 0, -1 or infinite the disparity is unknown,
  /// and attracts no vertices. NaN or another negative value throws InvalidArgument.
  Mesh build(View<const float> disparity);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
