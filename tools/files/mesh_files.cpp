#include "files/mesh_files.h"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>

namespace cellmat {

std::string encode_ply(const Surface& surface) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes = "ply\nformat binary_little_endian 1.0\nelement vertex " +
                      std::to_string(surface.points.size()) +
                      "\nproperty float x\nproperty float y\nproperty float z\nelement face " +
                      std::to_string(surface.triangles.size()) +
                      "\nproperty list uchar int vertex_indices\nend_header\n";
  for (const cv::Vec3f& point : surface.points)
    bytes.append(reinterpret_cast<const char*>(point.val), sizeof point.val);
  for (const auto& corners : surface.triangles) {
    bytes += static_cast<char>(corners.size());
    bytes.append(reinterpret_cast<const char*>(corners.data()), sizeof corners);
  }
  return bytes;
}

std::string encode_obj(const Surface& surface) {
  std::string text;
  // Nine digits give a float back exactly, so no sliver folds in the file.
  for (const cv::Vec3f& at : surface.points)
    text += cv::format("v %.9g %.9g %.9g\n", at[0], at[1], at[2]);
  for (const auto& [a, b, c] : surface.triangles)
    text += cv::format("f %d %d %d\n", a + 1, b + 1, c + 1);
  return text;
}

cv::Mat3b draw_mesh(const cellular::Mesh& mesh, const cv::Mat1f& disparity, int spacing) {
  constexpr int kEdgeLength = 15;  // In the picture's pixels, on average.
  constexpr int kLongestSide = 8192;
  const int zoom = std::max(
      1, std::min(kEdgeLength / spacing, kLongestSide / std::max(disparity.cols, disparity.rows)));
  const cv::Mat known = (disparity > 0) & (disparity < FLT_MAX);
  cv::Mat1b levels = cv::Mat1b::zeros(disparity.size());
  cv::normalize(disparity, levels, 32, 240, cv::NORM_MINMAX, CV_8U, known);
  cv::Mat3b picture;
  cv::applyColorMap(levels, picture, cv::COLORMAP_TURBO);
  picture.setTo(cv::Scalar::all(255), ~known);
  cv::resize(picture, picture, {}, zoom, zoom, cv::INTER_NEAREST);

  constexpr int kBits = 4;  // Of the fraction in a line's ends.
  const auto place = [&](int index) {
    const cv::Point2f half(0.5F, 0.5F);
    const cv::Point2f at(mesh.vertices[index].x, mesh.vertices[index].y);
    return cv::Point(((at + half) * zoom - half) * (1 << kBits));
  };
  // An edge that was drawn twice would be darker than those at the border.
  std::vector<std::pair<int, int>> edges;
  for (const auto& corners : mesh.triangles) {
    for (int i = 0; i < 3; ++i) edges.emplace_back(std::minmax(corners[i], corners[(i + 1) % 3]));
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  for (const auto& [from, to] : edges) {
    cv::line(picture, place(from), place(to), {0, 0, 0}, 1, cv::LINE_AA, kBits);
  }
  return picture;
}

}  // namespace cellmat
