#include "flow_variants.h"

#include <opencv2/imgcodecs.hpp>

#include "stereo_scenes.h"

namespace benchmark {
namespace {

constexpr float kUnknown = 1e10;

// `move(from, to)` moves the pixels, and `turn` the vectors.
template <class Move>
FlowScene turned(const FlowScene& scene, const Move& move, const cv::Matx22f& turn) {
  FlowScene::Frames frames;
  cv::Mat truth;
  for (const int i : {0, 1}) move(scene.color[i], frames[i]);
  move(scene.truth, truth);
  cv::transform(truth, truth, turn);
  return {frames, truth};
}

std::array<FlowScene, 3> mirrors_of(const FlowScene& scene) {
  return {
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::flip(from, to, 1); }, {-1, 0, 0, 1}),
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::flip(from, to, 0); }, {1, 0, 0, -1}),
      turned(scene, [](const cv::Mat& from, cv::Mat& to) { cv::transpose(from, to); },
             {0, 1, 1, 0})};
}

// The truth is known only where a visible pixel lands.
FlowScene reversed(const FlowScene& scene, const Path& folder) {
  const Path file = folder / "nonocc.png";
  const cv::Mat1b visible = exists(file) ? read_image(file, cv::IMREAD_GRAYSCALE)
                                         : cv::Mat::ones(scene.truth.size(), CV_8U);
  require_one_size(folder, {visible, scene.truth});
  cv::Mat2f truth(scene.truth.size(), {kUnknown, kUnknown});
  const cv::Rect2f inside(-0.5F, -0.5F, static_cast<float>(truth.cols) - 0.01F,
                          static_cast<float>(truth.rows) - 0.01F);
  for (auto each = scene.truth.begin(); each != scene.truth.end(); ++each) {
    const cv::Point2f to = cv::Point2f(each.pos()) + cv::Point2f(*each);
    if (visible(each.pos()) != 0 && inside.contains(to)) truth(cv::Point(to)) = -*each;
  }
  return {{scene.color[1], scene.color[0]}, truth};
}

FlowScene relit(const FlowScene& scene, double gain, double offset) {
  cv::Mat second;
  scene.color[1].convertTo(second, CV_8U, gain, offset);
  return {{scene.color[0], second}, scene.truth};
}

FlowScene as_flow(const StereoScene& scene) {
  cv::Mat truth;
  cv::merge(std::array<cv::Mat, 2>{-scene.truth, cv::Mat1f::zeros(scene.truth.size())}, truth);
  return {{scene.left, scene.right}, truth.setTo(cv::Scalar::all(kUnknown), scene.truth == 0)};
}

}  // namespace

void for_each_flow_variant(
    const Path& data,
    const std::function<void(const FlowScene&, const std::string&, const std::string&)>& f) {
  for (const Path& folder : entries_of(data / "flow")) {
    const FlowScene scene = FlowScene::read(folder);
    const std::string name = folder.filename();
    const std::string set = has_large_motion(folder) ? "Sintel, KITTI" : "Middlebury";
    for (const FlowScene& mirror : mirrors_of(scene))
      f(mirror, name + " mirrored", set + " mirrored");
    if (has_large_motion(folder)) {
      f(reversed(scene, folder), name + " reversed", set + " reversed");
    } else {
      f(relit(scene, 0.6, 0), name + " darker", set + " darker");
      f(relit(scene, 1.2, 20), name + " lighter", set + " lighter");
    }
  }
  for (const Path& folder : entries_of(data / "stereo")) {
    f(as_flow(StereoScene::read(folder)), "stereo " + folder.filename().string(), "Stereo pairs");
  }
}

}  // namespace benchmark
