// Meshes of the stereo scenes' true disparities. OpenCV has no peer.
#include "cellular/mesh.h"

#include <algorithm>
#include <iostream>

#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

struct MeshTally {
  std::vector<double> costs;
  std::vector<double> shapes;
  int folds = 0;
  double milliseconds = 0;

  void add(const cellular::Mesh& mesh, double time) {
    costs.push_back(mesh.cost);
    milliseconds += time;
    for (const auto& corners : mesh.triangles) {
      const auto at = [&](int i) {
        return cv::Point2d(mesh.vertices[corners[i]].x, mesh.vertices[corners[i]].y);
      };
      const cv::Point2d a = at(1) - at(0), b = at(2) - at(1), c = at(0) - at(2);
      folds += a.cross(b) > 0 ? 0 : 1;
      shapes.push_back(2 * std::sqrt(3) * a.cross(b) / (a.dot(a) + b.dot(b) + c.dot(c)));
    }
  }
};

}  // namespace

void run_mesh(const Settings& settings) {
  std::map<std::pair<std::string, Preset>, MeshTally> tallies;
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    const cv::Mat1f disparity = read_image(folder / "disp.png", cv::IMREAD_ANYDEPTH);
    const std::string name = folder.filename();
    for (const Preset preset : settings.presets_and_reference()) {
      cellular::MeshBuilder builder({.effort = cellular::MeshEffort::of(preset)},
                                    settings.execution());
      cellular::Mesh mesh;
      const double time =
          time_once([&] { mesh = builder.build(viewOf<float>(disparity)); }, settings);
      tallies[{name.starts_with("kitti") ? "KITTI" : "Middlebury", preset}].add(mesh, time);
      if (settings.per_scene) tallies[{name, preset}].add(mesh, time);
    }
  }
  Table table("Meshes", {"Scenes", "Method", "Cost %", "Worst", "Folded", "Shape", "ms a scene"});
  for (const auto& [row, tally] : tallies) {
    table.add({row.first, method_name(row.second), fixed(mean(tally.costs), 1),
               fixed(std::ranges::max(tally.costs), 1), std::to_string(tally.folds),
               fixed(mean(tally.shapes)), fixed(tally.milliseconds / tally.costs.size(), 0)});
  }
  std::cout << table;
}

}  // namespace benchmark
