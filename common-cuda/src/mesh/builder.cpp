#include "cellular/mesh.h"
#include "mesh/surface.h"
#include "runtime/fork.h"
#include "runtime/staging.h"
#include "runtime/trial.h"
#include "som/density_map.h"
#include "som/trainer.h"

namespace cellular {

static_assert(kMaxMeshVertices <= 1 << kIndexBits);

namespace {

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
    for (int sweep = 0; sweep < options_.effort.sweeps; ++sweep) {
      weigh();
      for (int colour = 0; colour < Triangles::kColours; ++colour)
        executor_.launch(BalanceVertices{mesh_, colour, density_, densities_}, coloured_grid());
    }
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

  void weigh() {
    executor_.launch(WeighTriangles{mesh_, density_, masses_, densities_},
                     {mesh_.triangles.columns(), mesh_.triangles.rows()});
  }

  template <class T>
  std::vector<T> download(const T* values, int count) {
    std::vector<T> copy(count);
    executor_.copy(copy.data(), values, copy.size());
    return copy;
  }

  Mesh result() {
    auto* const lifted = workspace_.array<float>(lattice_.count());
    executor_.launch(LiftVertices{mesh_, disparity_, 2 * options_.spacing, lifted},
                     grid_of(lattice_));
    weigh();
    Mesh mesh =
        make_surface(mesh_.triangles, mesh_.pixels, download(mesh_.vertices, lattice_.count()),
                     download(lifted, lattice_.count()));
    mesh.cost = honeycomb_cost(mesh_.triangles, download(masses_, mesh_.triangles.count()));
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

struct [[gnu::visibility("hidden")]] MeshBuilder::State {
  State(const MeshOptions& settings, Execution where)
      : options(settings), execution(std::move(where)) {}

  MeshOptions options;
  Execution execution;
  std::shared_ptr<Executor> executor = make_executor(execution, kMeshTrial);
  Staging staging{*executor};
  Workspace workspace{*executor};
};

MeshBuilder::MeshBuilder(const MeshOptions& options, const Execution& execution)
    : state_(std::make_unique<State>(options, execution)) {
  set_options(options);
}

MeshBuilder::MeshBuilder(MeshBuilder&& other) noexcept = default;
MeshBuilder& MeshBuilder::operator=(MeshBuilder&& other) noexcept = default;
MeshBuilder::~MeshBuilder() = default;

const MeshOptions& MeshBuilder::options() const { return state_->options; }

void MeshBuilder::set_options(const MeshOptions& options) {
  validate(options);
  state_->options = options;
}

Backend MeshBuilder::backend() const { return backend_of(*state_->executor); }

Mesh MeshBuilder::build(View<const float> disparity) {
  State& state = outlive_fork(state_, state_->options);
  Staging::Call call = state.staging.begin();
  state.workspace.rewind();
  const Plane<const float> map = state.staging.input("the disparity map", disparity);
  Mesh mesh = Meshing(state.workspace, state.options, map).run();
  call.finish();
  return mesh;
}

}  // namespace cellular
