// What the stereo benchmarks share: scenes, and cellmat as a contender on them.
#pragma once

#include "cellular/stereo.h"
#include "harness.h"

namespace benchmark {

struct StereoScene {
  bool kitti = false;
  cv::Mat left;
  cv::Mat right;
  cv::Mat1f truth;
  int range = 0;

  static StereoScene read(const Path& folder);
};

cellular::StereoOptions options_for(const StereoScene& scene, cellular::Preset preset);

void compute(cellular::StereoMatcher& matcher, const StereoScene& scene,
             const cv::Mat1s& sixteenths);

/// Its result is in sixteenths of a pixel. The scene must outlive it.
Method matching(const std::string& name, const StereoScene& scene,
                const cellular::StereoOptions& options, const cellular::Execution& execution);

cv::Mat1f in_pixels(const cv::Mat& sixteenths);

}  // namespace benchmark
