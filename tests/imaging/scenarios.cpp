#include "cellular/stereo.h"
#include "imaging/yuv_noise.h"
#include "support/scenario.h"

namespace cellular::testing {
namespace {

// The other scenarios read packed and grey frames.
template <PixelFormat Left, PixelFormat Right>
Scenario::Step yuv_frames(Rig& rig, Size size) {
  const Image left = YuvNoise(Left, size).image(rig);
  Image right = YuvNoise(Right, size, 3).image(rig);
  right.matrix = YuvMatrix::bt709;

  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{.num_disparities = 3,
                    .cross_check_tolerance = -1,
                    .effort = {.search = {.rounds = 1, .coarse_rounds = 1}}},
      rig.execution());
  const StereoOutputs outputs{.picture = {PixelFormat::rgbx, rig.output<uint8_t>(size, 4)}};
  return [=] { matcher->compute(left, right, outputs); };
}

const bool kAdded =
    add_scenarios({{"yuv_frames", yuv_frames<PixelFormat::yuv420, PixelFormat::nv12>},
                   {"yuv_pairs", yuv_frames<PixelFormat::yuyv, PixelFormat::uyvy>},
                   {"yuv_ten_bits", yuv_frames<PixelFormat::yuv420_10, PixelFormat::p010>}});

}  // namespace
}  // namespace cellular::testing
