#include "cellular/stereo.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// The other scenarios read packed and grey frames.
Scenario::Step yuv_frames(Rig& rig, Size size) {
  const Size half{ceil_div(size.width, 2), ceil_div(size.height, 2)};
  Image planar = rig.image(noise<uint8_t>(size, 1, 1));
  Image paired = planar;
  planar.format = PixelFormat::yuv420;
  planar.planes[1] = planar.planes[2] = rig.image(noise<uint8_t>(half, 1, 2)).planes[0];
  paired.format = PixelFormat::nv12;
  paired.planes[1] = rig.image(noise<uint16_t>(half, 1, 3)).planes[0];
  paired.matrix = YuvMatrix::bt709;

  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{.num_disparities = 3,
                    .cross_check_tolerance = -1,
                    .effort = {.search = {.rounds = 1, .coarse_rounds = 1}}},
      rig.execution());
  const StereoOutputs outputs{.picture = {PixelFormat::rgbx, rig.output<uint8_t>(size, 4)}};
  return [=] { matcher->compute(planar, paired, outputs); };
}

const bool kAdded = add_scenarios({{"yuv_frames", yuv_frames}});

}  // namespace
}  // namespace cellular::testing
