#include "cellular/superpixels.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

Image scene_on(Rig& rig, Size size) { return rig.image(moving_scene(size, {}, {}).first); }

Scenario labels_with(Preset preset) {
  const auto prepare = [preset](Rig& rig, Size size) -> Scenario::Step {
    const auto segmenter = std::make_shared<SuperpixelSegmenter>(
        SuperpixelOptions{.effort = SuperpixelEffort::of(preset)}, rig.execution());
    const Image image = scene_on(rig, size);
    const SuperpixelOutputs outputs{.labels = rig.output<int32_t>(size)};
    return [=] { segmenter->compute(image, outputs); };
  };
  return {text("superpixels_", name_of(preset)), prepare, true};
}

// Few superpixels, so that even the small sizes have a pyramid.
Scenario::Step map_and_mean_colours(Rig& rig, Size size) {
  const auto segmenter = std::make_shared<SuperpixelSegmenter>(
      SuperpixelOptions{.num_superpixels = 23, .compactness = 3, .seed = 5}, rig.execution());
  const Image image = scene_on(rig, size);
  const Image map = rig.image(noise<uint16_t>({7, 5}, 1, 3));
  const SuperpixelOutputs outputs{.encoded = rig.output<uint16_t>(size),
                                  .byte_order = ByteOrder::big,
                                  .picture = {PixelFormat::bgrx, rig.output<uint8_t>(size, 4)},
                                  .style = SuperpixelStyle::mean_color};
  return [=] { segmenter->compute(image, outputs, &map); };
}

// Noise gives the most pieces to join and the most moves that meet.
Scenario::Step contours_of_noise(Rig& rig, Size size) {
  const auto segmenter = std::make_shared<SuperpixelSegmenter>(
      SuperpixelOptions{.num_superpixels = 90, .compactness = kMinCompactness, .adaptivity = 1},
      rig.execution());
  const Image image = rig.image(noise<uint8_t>(size, 1, 2));
  const SuperpixelOutputs outputs{.picture = {PixelFormat::rgb, rig.output<uint8_t>(size, 3)}};
  const View<uint8_t> mask = rig.output<uint8_t>(size);
  return [=] {
    segmenter->compute(image, outputs);
    segmenter->contour_mask(mask, true);
  };
}

const bool kAdded = add_scenarios({labels_with(Preset::fast),
                                   labels_with(Preset::balanced),
                                   {"superpixels_map_and_mean_colours", map_and_mean_colours},
                                   {"superpixels_contours_of_noise", contours_of_noise}});

}  // namespace
}  // namespace cellular::testing
