#include <cmath>
#include <numeric>
#include <span>

#include "cellular/mesh.h"
#include "mesh/vertices.h"
#include "runtime/capability.h"
#include "som/trainer.h"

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

/// A vertex whose disparity is 0 takes that of the nearest one, in steps, that has another.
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

/// Eq. 2.5, in percent, from the triangles' masses.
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

static_assert(kMaxMeshVertices <= 1 << kIndexBits);

Lattice lattice_for(Size size, int spacing) {
  if (size.width < 2 || size.height < 2)
    reject("the disparity map is ", size, "; a mesh needs 2 pixels a side");
  const auto along = [&](int side) { return max((side + spacing / 2) / spacing, 2); };
  const Lattice lattice =
      Lattice::of_tiles(Topology::hexagonal, along(size.width), along(size.height));
  if (lattice.count() > kMaxMeshVertices) {
    reject("spacing is ", spacing, ", which gives ", lattice.count(), " vertices; the limit is ",
           kMaxMeshVertices);
  }
  return lattice;
}

// One call's work.
class Meshing {
 public:
  Meshing(Workspace& workspace, const MeshOptions& options, Plane<const float> disparity)
      : workspace_(workspace), options_(options), disparity_(disparity) {}

  Mesh run() {
    executor_.launch(StartMesh{mesh_, density_, options_.effort.starts_regular}, grid_of(lattice_));
    learn();
    balance();
    return result();
  }

 private:
  Grid coloured_grid() const {
    return {ceil_div(lattice_.columns, Triangles::kColours), lattice_.rows};
  }

  // The SOM only proposes moves, because its own could fold a triangle.
  void learn() {
    const MeshEffort& effort = options_.effort;
    if (effort.online.rounds + effort.batch.rounds == 0) return;
    const PixelSource source =
        pixel_source(workspace_, mesh_.pixels, with_contrast(workspace_, weights_, UINT16_MAX));
    Trainer trainer(workspace_, {lattice_, false, mesh_.vertices}, options_.matrix,
                    mesh_.pixels.extent(), options_.seed);
    auto* const goals = workspace_.array<Point>(lattice_.count());
    const auto advance = [&] {
      for (int colour = 0; colour < Triangles::kColours; ++colour)
        executor_.launch(AdvanceVertices{mesh_, colour, goals}, coloured_grid());
    };
    for (int round = 0; round < effort.online.rounds; ++round) {
      trainer.online_round(source, lattice_.count(), Learning::in_round(effort.online, round),
                           goals);
      advance();
    }
    for (int round = 0; round < effort.batch.rounds; ++round) {
      trainer.batch_round(source.data, Learning::in_round(effort.batch, round), goals);
      advance();
    }
  }

  void balance() {
    for (int sweep = 0; sweep < options_.effort.sweeps; ++sweep) {
      weigh();
      for (int colour = 0; colour < Triangles::kColours; ++colour)
        executor_.launch(BalanceVertices{mesh_, colour, density_, densities_}, coloured_grid());
    }
  }

  void weigh() {
    executor_.launch(WeighTriangles{mesh_, density_, masses_, densities_},
                     {mesh_.triangles.columns(), mesh_.triangles.rows()});
  }

  Mesh result() {
    auto* const lifted = workspace_.array<float>(lattice_.count());
    executor_.launch(LiftVertices{mesh_, disparity_, 2 * options_.spacing, lifted},
                     grid_of(lattice_));
    weigh();
    Mesh mesh = make_surface(mesh_.triangles, mesh_.pixels,
                             executor_.download(mesh_.vertices, lattice_.count()),
                             executor_.download(lifted, lattice_.count()));
    mesh.cost =
        honeycomb_cost(mesh_.triangles, executor_.download(masses_, mesh_.triangles.count()));
    return mesh;
  }

  Workspace& workspace_;
  const MeshOptions& options_;
  Plane<const float> disparity_;
  Executor& executor_ = workspace_.executor();
  Lattice lattice_ = lattice_for({disparity_.width, disparity_.height}, options_.spacing);
  Plane<const uint16_t> weights_ = weights_of(workspace_, "the disparity map", disparity_);
  Density density_ = Density::of(workspace_, weights_);
  MeshShape mesh_{{lattice_},
                  SpiralCells::make(options_.matrix.topology, weights_.width, weights_.height,
                                    SpiralCells::finest_bits(weights_.width, weights_.height),
                                    lattice_.count()),
                  workspace_.array<Point>(lattice_.count())};
  int64_t* masses_ = workspace_.array<int64_t>(mesh_.triangles.count());
  float* densities_ = workspace_.array<float>(mesh_.triangles.count());
};

}  // namespace

struct [[gnu::visibility("hidden")]] MeshBuilder::State : Configured<MeshOptions, kMeshTrial> {
  using Configured::Configured;
};

CELLULAR_CONFIGURED_CAPABILITY(MeshBuilder, MeshOptions);

Mesh MeshBuilder::build(View<const float> disparity) {
  State& state = usable(state_);
  Staging::Call call = state.staging.begin();
  state.workspace.rewind();
  const Plane<const float> map = state.staging.input("the disparity map", disparity);
  Mesh mesh = Meshing(state.workspace, state.options, map).run();
  call.finish();
  return mesh;
}

}  // namespace cellular
