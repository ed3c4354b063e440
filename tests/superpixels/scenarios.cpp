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
    segmenter->absorb_small(image, size.width * size.height / 100);
    segmenter->contour_mask(mask, true);
  };
}

Scenario::Step published_mesh(Rig& rig, Size size) {
  SuperpixelOptions options{.num_superpixels = 60,
                            .compactness = 5,
                            .matrix = {Topology::quad},
                            .effort = SuperpixelEffort::of(Preset::reference)};
  options.effort.online.rounds = 3;
  options.effort.batch.rounds = 1;
  const auto segmenter = std::make_shared<SuperpixelSegmenter>(options, rig.execution());
  const Image image = scene_on(rig, size);
  const SuperpixelOutputs outputs{.labels = rig.output<int32_t>(size),
                                  .picture = {PixelFormat::rgb, rig.output<uint8_t>(size, 3)},
                                  .style = SuperpixelStyle::mesh};
  return [=] { segmenter->compute(image, outputs); };
}

// A step is two frames, under a map of floats.
Scenario::Step temporal_video(Rig& rig, Size size) {
  const auto segmenter = std::make_shared<SuperpixelSegmenter>(
      SuperpixelOptions{.num_superpixels = 30, .temporal = true}, rig.execution());
  const MovingScene scene = moving_scene(size, {}, {2, 1});
  const Image frames[] = {rig.image(scene.first), rig.image(scene.second)};
  Pixels<float> map(3, 2, 1, 0.5F);
  map.at(1, 1) = 2;
  const View<const float> density = rig.input(map);
  const SuperpixelOutputs outputs{.labels = rig.output<int32_t>(size)};
  return [=] {
    for (const Image& frame : frames) segmenter->compute(frame, outputs, density);
  };
}

const bool kAdded = add_scenarios({labels_with(Preset::fast),
                                   labels_with(Preset::balanced),
                                   {"superpixels_published_mesh", published_mesh},
                                   {"superpixels_temporal", temporal_video, true},
                                   {"superpixels_map_and_mean_colours", map_and_mean_colours},
                                   {"superpixels_contours_of_noise", contours_of_noise}});

}  // namespace
}  // namespace cellular::testing
