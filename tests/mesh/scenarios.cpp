#include "cellular/mesh.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// Rough, and unknown in places.
Scenario::Step mesh_of_noise(Rig& rig, Size size) {
  const auto levels = noise<uint8_t>({max(size.width, 2), max(size.height, 2)}, 1, 1);
  Pixels<float> map(levels.width, levels.height);
  for (size_t i = 0; i < map.values.size(); ++i)
    map.values[i] = levels.values[i] < 90 ? 0 : static_cast<float>(levels.values[i] + i % 97) / 3;
  const auto builder = std::make_shared<MeshBuilder>(
      MeshOptions{.spacing = 9, .effort = {false, {1, 0.2F, 3, 1, 2}, {1, 1, 1, 1, 1}, 2}},
      rig.execution());
  const View<const float> input = rig.input(map);
  const View<MeshVertex> output = rig.output<MeshVertex>({map.width * map.height / 2 + 4, 1});
  return [=, &rig] {
    const Mesh mesh = builder->build(input);
    rig.executor().copy(output.data, mesh.vertices.data(), mesh.vertices.size());
  };
}

const bool kAdded = add_scenarios({{"mesh", mesh_of_noise, true}});

}  // namespace
}  // namespace cellular::testing
