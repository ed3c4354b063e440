#include <limits>

#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "imaging/yuv_noise.h"
#include "support/scenario.h"
#include "support/scenes.h"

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

// A curve of several segments, values that are no numbers, and a map of deep colour.
Scenario::Step deep_colour(Rig& rig, Size size) {
  const Pixels<uint16_t> words = noise<uint16_t>(size, 3, 1);
  Pixels<float> floats(size.width, size.height, 3);
  for (size_t i = 0; i < floats.values.size(); ++i) {
    const float value = words.values[i];
    floats.values[i] = i % 23 == 5   ? std::numeric_limits<float>::quiet_NaN()
                       : i % 11 == 0 ? value * value
                                     : value / 7 - 100;
  }
  auto segmenter = std::make_shared<SuperpixelSegmenter>(
      SuperpixelOptions{.num_superpixels = 3, .effort = SuperpixelEffort::of(Preset::fast)},
      rig.execution());
  const SuperpixelOutputs outputs{.picture = {PixelFormat::rgb, rig.output<uint8_t>(size, 3)}};
  return [=, image = rig.image(floats), map = rig.image(words)] {
    segmenter->compute(image, outputs, &map);
  };
}

const bool kAdded =
    add_scenarios({{"deep_colour", deep_colour},
                   {"yuv_frames", yuv_frames<PixelFormat::yuv420, PixelFormat::nv12>},
                   {"yuv_pairs", yuv_frames<PixelFormat::yuyv, PixelFormat::uyvy>},
                   {"yuv_ten_bits", yuv_frames<PixelFormat::yuv420_10, PixelFormat::p010>}});

}  // namespace
}  // namespace cellular::testing
