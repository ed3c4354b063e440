#include <memory>

#include "cellular/error.h"
#include "commands/options.h"
#include "commands/som_options.h"
#include "files/disparity_files.h"
#include "files/mesh_files.h"
#include "files/outputs.h"
#include "report/json.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

struct MeshRequest {
  explicit MeshRequest(CLI::App& command) {
    command.add_option("DISPARITY", input, "A disparity map: a PFM, or a grey image")->required();
    command.add_option("-o,--output", output, "The mesh: .ply or .obj")->required();
    command
        .add_option("--disparity-scale", scale,
                    "The map's levels for a pixel; by default 256 for 16 bits, else 1")
        ->check(positive());
    command.add_option("--spacing", given.spacing, "One vertex for each square of this side")
        ->capture_default_str();
    command.add_option("--picture", picture, "An image of the mesh over the map");
    add_json(command, json);
    som.emplace(command);
    command.add_option("--sweeps", sweeps, "Of the search that evens out the triangles' weights");
    command.option_defaults()->group("Calibration (without it, x and y are pixels, z disparity)");
    add_calibration(command, calibration);
  }

  cellular::MeshOptions options() const {
    cellular::MeshOptions options = som->applied_to(given);
    options.effort.sweeps = sweeps.value_or(options.effort.sweeps);
    validate(options);
    return options;
  }

  std::string input;
  std::string output;
  std::string picture;
  std::optional<double> scale;
  cellular::MeshOptions given;
  std::optional<SomOptions> som;
  std::optional<int> sweeps;
  Calibration calibration;
  bool json = false;
};

// All that can be refused before the work.
void check(const MeshRequest& request) {
  const std::string extension = extension_of(request.output);
  if (extension != ".ply" && extension != ".obj")
    throw InvalidArgument("-o is '" + request.output + "'; it must end in .ply or .obj");
  if (request.calibration.is_given() && !request.calibration.is_complete()) {
    throw InvalidArgument("a calibration needs --focal and --baseline");
  }
}

Surface surface_of(const cellular::Mesh& mesh, const MeshRequest& request, cv::Size size) {
  Surface surface{{}, mesh.triangles};
  for (const auto& [x, y, disparity] : mesh.vertices) {
    const std::optional<cv::Vec3f> point =
        request.calibration.is_given() ? request.calibration.point_at({x, y}, disparity, size)
                                       : cv::Vec3f(x, y, disparity);
    if (!point) {
      throw InvalidArgument(
          cv::format("'%s' has a point at or beyond infinity, at x = %.0f, y = %.0f",
                     request.input.c_str(), x, y));
    }
    surface.points.push_back(*point);
  }
  // Depth runs against disparity, and the faces should still look at the camera.
  if (request.calibration.is_given()) {
    for (auto& corners : surface.triangles) std::swap(corners[1], corners[2]);
  }
  return surface;
}

void build(const MeshRequest& request) {
  const cellular::MeshOptions options = request.options();
  check(request);
  Outputs outputs({request.input});
  Output& file = outputs.add(request.output, {Content::surface});
  Output& picture = outputs.add(request.picture, {.type = CV_8UC3});
  // Only depth needs the true scale of an 8-bit map.
  const cv::Mat1f disparity = read_disparity(
      request.input, request.scale, request.calibration.is_given() ? "--disparity-scale" : "");
  cellular::MeshBuilder builder(options, request.som->execution);
  const cellular::Mesh mesh = naming_file(
      request.input, [&] { return builder.build(cv::cellmat::viewOf<float>(disparity)); });

  const Surface surface = surface_of(mesh, request, disparity.size());
  file.put(file.extension() == ".ply" ? encode_ply(surface) : encode_obj(surface));
  if (picture) picture.put(draw_mesh(mesh, disparity, options.spacing));
  outputs.write();
  outputs.finish();

  if (request.json) {
    return print(Json{{"columns", mesh.columns},
                      {"rows", mesh.rows},
                      {"vertices", mesh.vertices.size()},
                      {"triangles", mesh.triangles.size()},
                      {"cost", mesh.cost}});
  }
  std::cout << cv::format("vertices   %zu (%dx%d)\ntriangles  %zu\ncost       %.2f %%\n",
                          mesh.vertices.size(), mesh.columns, mesh.rows, mesh.triangles.size(),
                          mesh.cost);
}

}  // namespace

void add_mesh(CLI::App& program) {
  CLI::App& command = *program.add_subcommand(
      "mesh", "Fit a hexagonal mesh to a disparity map, densest where near");
  const auto request = std::make_shared<MeshRequest>(command);
  command.callback([request] { build(*request); });
}

}  // namespace cellmat
