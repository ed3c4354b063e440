#include "scenes.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

namespace benchmark {

std::vector<Path> entries_of(const Path& folder, const std::string& prefix) {
  if (!std::filesystem::is_directory(folder)) {
    throw std::runtime_error(folder.string() + " is not a folder");
  }
  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && !name.starts_with('.')) entries.push_back(entry);
  }
  if (entries.empty())
    throw std::runtime_error("nothing matches " + (folder / prefix).string() + "*");
  std::sort(entries.begin(), entries.end());
  return entries;
}

cv::Mat read_image(const Path& file, int flags) {
  cv::Mat image = cv::imread(file, flags);
  if (image.empty()) throw std::runtime_error("cannot read " + file.string() + " as an image");
  return image;
}

void require_one_size(const Path& scene, const std::vector<cv::Mat>& images) {
  for (const cv::Mat& image : images) {
    if (image.size() != images.front().size()) {
      throw std::runtime_error("the files in " + scene.string() + " differ in size");
    }
  }
}

cv::Mat tiled(const cv::Mat& tile, cv::Size size) {
  return cv::repeat(tile, size.height / tile.rows + 1, size.width / tile.cols + 1)({{}, size})
      .clone();
}

StereoScene StereoScene::read(const Path& folder) {
  constexpr double kTruthScale = 256;
  constexpr int kRangeStep = 16;  // SGBM takes only multiples of this.

  StereoScene scene;
  scene.kitti = folder.filename().string().starts_with("kitti");
  scene.left = read_image(folder / "left.png");
  scene.right = read_image(folder / "right.png");
  read_image(folder / "disp.png", cv::IMREAD_ANYDEPTH)
      .convertTo(scene.truth, CV_32F, 1 / kTruthScale);
  require_one_size(folder, {scene.left, scene.right, scene.truth});
  const double largest = cv::norm(scene.truth, cv::NORM_INF);
  scene.range = (static_cast<int>(largest) / kRangeStep + 1) * kRangeStep;
  return scene;
}

StereoScene StereoScene::of_size(cv::Size size, const Settings& settings) {
  StereoScene scene = read(entries_of(settings.data / "stereo").front());
  scene.left = tiled(scene.left, size);
  scene.right = tiled(scene.right, size);
  scene.truth = tiled(scene.truth, size);
  return scene;
}

FlowScene::FlowScene(const Frames& frames, cv::Mat2f true_flow)
    : color(frames), truth(std::move(true_flow)) {
  for (const int i : {0, 1}) cv::cvtColor(color[i], gray[i], cv::COLOR_BGR2GRAY);
}

FlowScene FlowScene::read(const Path& folder) {
  FlowScene scene({read_image(folder / "frame0.png"), read_image(folder / "frame1.png")},
                  cv::readOpticalFlow(folder / "flow.flo"));
  if (scene.truth.empty())
    throw std::runtime_error("cannot read " + (folder / "flow.flo").string());
  require_one_size(folder, {scene.color[0], scene.color[1], scene.truth});
  return scene;
}

Method matching(const std::string& name, const StereoScene& scene,
                const cellular::StereoOptions& options, const cellular::Execution& execution) {
  const auto matcher = std::make_shared<cellular::StereoMatcher>(options, execution);
  return {name, [&scene, matcher, sixteenths = cv::Mat1s(scene.left.size())] {
            matcher->compute(imageOf("left", scene.left), imageOf("right", scene.right),
                             {.sixteenths = viewOf<int16_t>(sixteenths)});
            return sixteenths;
          }};
}

Method following(const std::string& name, const FlowScene& scene,
                 const cellular::FlowEffort& effort, const cellular::Execution& execution) {
  const auto estimator =
      std::make_shared<cellular::FlowEstimator>(cellular::FlowOptions{.effort = effort}, execution);
  const bool uses_color = effort.color || effort.model == cellular::FlowModel::published;
  const FlowScene::Frames& frames = uses_color ? scene.color : scene.gray;
  return {name, [&frames, estimator, flow = cv::Mat2f(frames[0].size())] {
            estimator->compute(imageOf("frame0", frames[0]), imageOf("frame1", frames[1]),
                               {.flow = viewOf<cellular::FlowVector>(flow)});
            return flow;
          }};
}

Method segmenting(const std::string& name, const cv::Mat& image,
                  const cellular::SuperpixelOptions& options,
                  const cellular::Execution& execution) {
  const auto segmenter = std::make_shared<cellular::SuperpixelSegmenter>(options, execution);
  return {name, [image, segmenter, labels = cv::Mat1i(image.size())] {
            segmenter->compute(imageOf("image", image), {.labels = viewOf<int32_t>(labels)});
            return labels;
          }};
}

cv::Mat1f in_pixels(const cv::Mat& sixteenths) {
  cv::Mat1f disparity;
  sixteenths.convertTo(disparity, CV_32F, 1.0 / 16);
  return disparity;
}

Images read_gray_images(const Path& folder) {
  Images images;
  for (const Path& file : entries_of(folder))
    images.emplace_back(read_image(file, cv::IMREAD_GRAYSCALE));
  return images;
}

cv::Mat1b with_noise(const cv::Mat1b& clean, const std::string& noise, uint64_t seed) {
  cv::Mat1b noisy = clean.clone();
  cellular::add_noise(cellular::NoiseModel::named(noise), seed, viewOf<uint8_t>(noisy));
  return noisy;
}

cellular::StackFilter trained_on(const Images& images, const std::string& noise,
                                 const std::string& window,
                                 const cellular::StackTrainingOptions& options,
                                 const Settings& settings) {
  cellular::StackTrainer trainer(cellular::StackWindow::named(window), options,
                                 settings.execution());
  for (size_t i = 0; i < images.size(); ++i) {
    const cv::Mat1b noisy = with_noise(images[i], noise, i);
    trainer.add(viewOf<const uint8_t>(images[i]), viewOf<const uint8_t>(noisy));
  }
  return trainer.train();
}

}  // namespace benchmark
