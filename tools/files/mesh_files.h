// Triangle meshes as files and pictures.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cellular/mesh.h"

namespace cellmat {

struct Surface {
  std::vector<cv::Vec3f> points;
  std::vector<std::array<int, 3>> triangles;
};

/// Binary.
std::string encode_ply(const Surface& surface);
std::string encode_obj(const Surface& surface);

/// The edges, over the map in colour. It is enlarged so that the triangles stay apart.
cv::Mat3b draw_mesh(const cellular::Mesh& mesh, const cv::Mat1f& disparity, int spacing);

}  // namespace cellmat
