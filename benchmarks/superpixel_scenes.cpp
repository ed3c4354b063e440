#include "superpixel_scenes.h"

#include <opencv2/imgcodecs.hpp>

#include "views.hpp"

namespace benchmark {

SegmentedScene SegmentedScene::read(const Path& folder) {
  SegmentedScene scene{read_image(folder / "image.jpg", cv::IMREAD_COLOR), {}};
  for (const Path& file : entries_of(folder, "gt")) {
    scene.truths.emplace_back(read_image(file, cv::IMREAD_ANYDEPTH));
    require_one_size(folder, {scene.image, scene.truths.back()});
  }
  return scene;
}

Method spasm(const std::string& name, const cv::Mat& image,
             const cellular::SuperpixelOptions& options, const cellular::Execution& execution) {
  const auto segmenter = std::make_shared<cellular::SuperpixelSegmenter>(options, execution);
  return {name, [image, segmenter, labels = cv::Mat1i(image.size())] {
            segmenter->compute(cv::cellmat::imageOf("image", image),
                               {.labels = cv::cellmat::viewOf<int32_t>(labels)});
            return labels;
          }};
}

}  // namespace benchmark
