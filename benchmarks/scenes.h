// The scenes in the data folder, and cellmat as a contender on them.
#pragma once

#include <array>
#include <opencv2/imgcodecs.hpp>

#include "cellular/flow.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "harness.h"
#include "views.hpp"

namespace benchmark {

using cellular::Preset;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

inline const cv::Size kFullHd{1920, 1080};

/// What `folder` holds whose name starts with `prefix`, in order. Throws if that is nothing.
std::vector<Path> entries_of(const Path& folder, const std::string& prefix = "");

/// cv::imread that throws for a file that it cannot read.
cv::Mat read_image(const Path& file, int flags = cv::IMREAD_COLOR);

/// Throws unless the images of `scene` have one size.
void require_one_size(const Path& scene, const std::vector<cv::Mat>& images);

/// The image repeated rather than enlarged, so that each size has the same detail.
cv::Mat tiled(const cv::Mat& tile, cv::Size size);

struct StereoScene {
  bool kitti = false;
  cv::Mat left;
  cv::Mat right;
  cv::Mat1f truth;
  int range = 0;

  static StereoScene read(const Path& folder);
  /// The first scene in the data, tiled.
  static StereoScene of_size(cv::Size size, const Settings& settings);
};

struct FlowScene {
  using Frames = std::array<cv::Mat, 2>;

  FlowScene(const Frames& frames, cv::Mat2f true_flow);
  static FlowScene read(const Path& folder);

  Frames color;
  Frames gray;
  cv::Mat2f truth;
};

// The scene or the image must outlive each of these contenders. They read it when they run, so its
// pixels may change between runs.

/// Its result is in sixteenths of a pixel.
Method matching(const std::string& name, const StereoScene& scene,
                const cellular::StereoOptions& options, const cellular::Execution& execution);
/// It gets colour only if it would use it.
Method following(const std::string& name, const FlowScene& scene,
                 const cellular::FlowEffort& effort, const cellular::Execution& execution);
Method segmenting(const std::string& name, const cv::Mat& image,
                  const cellular::SuperpixelOptions& options, const cellular::Execution& execution);

cv::Mat1f in_pixels(const cv::Mat& sixteenths);

using Images = std::vector<cv::Mat1b>;

Images read_gray_images(const Path& folder);
cv::Mat1b with_noise(const cv::Mat1b& clean, const std::string& noise, uint64_t seed);

/// The noise's seeds count from 0.
cellular::StackFilter trained_on(const Images& images, const std::string& noise,
                                 const std::string& window,
                                 const cellular::StackTrainingOptions& options,
                                 const Settings& settings);

}  // namespace benchmark
