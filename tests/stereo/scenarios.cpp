#include "cellular/stereo.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

Scenario timed(const char* name, Preset preset) {
  const auto prepare = [=](Rig& rig, Size size) {
    const float near = -static_cast<float>(size.width) / 24;
    const MovingScene scene = moving_scene(size, {near / 3, 0}, {near, 0});
    auto matcher = std::make_shared<StereoMatcher>(
        StereoOptions{.num_disparities = 128, .effort = StereoEffort::of(preset)}, rig.execution());
    return [matcher, left = rig.image(scene.first), right = rig.image(scene.second),
            outputs = StereoOutputs{.sixteenths = rig.output<int16_t>(size)}] {
      matcher->compute(left, right, outputs);
    };
  };
  return {name, prepare, true};
}

// Unrelated views give cells more labels than they can take, and the median wide windows.
Scenario::Step every_output_on_noise(Rig& rig, Size size) {
  auto matcher = std::make_shared<StereoMatcher>(StereoOptions{.min_disparity = -300,
                                                               .num_disparities = 700,
                                                               .window = 9,
                                                               .cross_check_tolerance = 40,
                                                               .fill_occlusions = false,
                                                               .effort = {1, 1, 3, 1}},
                                                 rig.execution());
  const StereoOutputs outputs{.disparity = rig.output<float>(size),
                              .encoded = rig.output<uint16_t>(size),
                              .encoding = {-300, 50, ByteOrder::big},
                              .consistent = rig.output<uint8_t>(size),
                              .picture = {PixelFormat::xbgr, rig.output<uint8_t>(size, 4)}};
  return
      [=, left = rig.image(noise<uint16_t>(size, 1, 1)),
       right = rig.image(noise<uint8_t>(size, 4, 2))] { matcher->compute(left, right, outputs); };
}

const bool kAdded = add_scenarios({
    timed("stereo_fast", Preset::fast),
    timed("stereo_balanced", Preset::balanced),
    {"stereo_every_output_on_noise", every_output_on_noise},
});

}  // namespace
}  // namespace cellular::testing
