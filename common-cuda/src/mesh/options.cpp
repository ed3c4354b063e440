#include "runtime/descriptor.h"

namespace cellular {

MeshEffort MeshEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast: return {false, {1, 0.1F, 6, 1, 10}, {}, 12};
    case Preset::balanced: return {false, {1, 0.1F, 8, 1, 30}, {}, 30};
    case Preset::quality: return {false, {1, 0.1F, 8, 1, 100}, {}, 150};
    case Preset::reference: return {true, {1, 0.01F, 24, 1, 1500}, {}, 0};
  }
  reject_preset(preset);
}

const Descriptors<MeshOptions>& mesh_descriptors() {
  using Option = Descriptor<MeshOptions>;
  static const auto all =
      Descriptors<MeshOptions>{
          Option::of("spacing", AT(o.spacing),
                     "There is one vertex for each square of this many pixels a side.", 2,
                     kMaxImageSide),
          Option::of("seed", AT(o.seed), kSeedHelp).expert(),
          Option::of("starts_regular", AT(o.effort.starts_regular),
                     "Whether the mesh starts regular, as published, or follows the map.")
              .effort(),
          Option::of("sweeps", AT(o.effort.sweeps),
                     "The sweeps of the search that evens out the triangles' weights.", 0, 10000)
              .effort()}
          .with(matrix_descriptors(), AT(o.matrix))
          .with(schedule_descriptors("online"), AT(o.effort.online))
          .with(schedule_descriptors("batch"), AT(o.effort.batch));
  return all;
}

void validate(const MeshOptions& options) { mesh_descriptors().check(options); }

}  // namespace cellular
