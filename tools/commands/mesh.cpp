#include "cellular/error.h"
#include "commands/options.h"
#include "files/disparity_files.h"
#include "files/mesh_files.h"
#include "files/outputs.h"
#include "report/results.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

struct MeshRequest {
  explicit MeshRequest(CLI::App& command) : flags(command, cellular::Capability::mesh) {
    command.add_option("DISPARITY", input, "A disparity map: a PFM, or a grey image")->required();
    command.add_option("-o,--output", output, "The mesh: .ply or .obj")->required();
    command
        .add_option("--disparity-scale", scale,
                    "The map's levels for a pixel; by default 256 for 16 bits, else 1")
        ->check(positive());
    command.add_option("--picture", picture, "An image of the mesh over the map");
    add_json(command, json);
    add_geometry(command, geometry,
                 "For points in space (otherwise x and y are pixels, and z is disparity)");
  }

  bool is_metric() const {
    return geometry.focal != 0 || geometry.baseline != 0 || geometry.cx || geometry.cy ||
           geometry.offset != 0;
  }

  CoreFlags flags;
  std::string input;
  std::string output;
  std::string picture;
  std::optional<double> scale;
  cellular::StereoGeometry geometry;
  bool json = false;
};

// All that can be refused before the work.
void check(const MeshRequest& request) {
  const std::string extension = extension_of(request.output);
  if (extension != ".ply" && extension != ".obj")
    throw InvalidArgument("-o is '" + request.output + "'; it must end in .ply or .obj");
  if (request.is_metric() && (request.geometry.focal == 0 || request.geometry.baseline == 0)) {
    throw InvalidArgument("a calibration needs --focal and --baseline");
  }
}

Surface surface_of(const cellular::Mesh& mesh, const MeshRequest& request, cv::Size size) {
  Surface surface{{}, mesh.triangles};
  for (const auto& [x, y, disparity] : mesh.vertices) {
    const auto point = request.is_metric()
                           ? request.geometry.point_at(x, y, disparity, size.width, size.height)
                           : std::array{x, y, disparity};
    if (!point) {
      throw InvalidArgument(
          cv::format("'%s' has a point at or beyond infinity, at x = %.0f, y = %.0f",
                     request.input.c_str(), x, y));
    }
    surface.points.emplace_back(point->data());
  }
  // Depth runs against disparity, and the faces should still look at the camera.
  if (request.is_metric()) {
    for (auto& corners : surface.triangles) std::swap(corners[1], corners[2]);
  }
  return surface;
}

void build(const MeshRequest& request) {
  const cellular::OptionValues values = request.flags.values();
  const cellular::MeshOptions& options = values.mesh;
  check(request);
  Outputs outputs({request.input});
  Output& file = outputs.add(request.output, {Content::surface});
  Output& picture = outputs.add(request.picture, {.type = CV_8UC3});
  // Only depth needs the true scale of an 8-bit map.
  const cv::Mat1f disparity =
      read_disparity(request.input, request.scale, request.is_metric() ? "--disparity-scale" : "");
  cellular::MeshBuilder builder(options, values.execution);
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
  add_command<MeshRequest>(program, "mesh",
                           "Fit a hexagonal mesh to a disparity map, densest where near", build);
}

}  // namespace cellmat
