#include "cellular/denoiser.h"
#include "cellular/stack_training.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

template <class T>
Pixels<T> filmed(const Pixels<uint8_t>& scene, const char* noise, int seed) {
  Pixels<T> frame(scene.width, scene.height, scene.channels);
  std::ranges::transform(scene.values, frame.values.begin(), [](int value) {
    return static_cast<T>(value * (sizeof(T) > 1 ? 16 : 1));
  });
  add_noise(NoiseModel::named(noise), seed, frame.view(),
            {.channels = scene.channels, .depth = sizeof(T) > 1 ? 12 : 0});
  return frame;
}

// As on video: each step takes one new frame.
template <class T>
Scenario video(const char* name, const DenoiserOptions& options, int channels, const char* noise,
               bool is_timed = false) {
  const auto prepare = [=](Rig& rig, Size size) {
    if (options.bayer != BayerPattern::none) size = {max(size.width, 2), max(size.height, 2)};
    const MovingScene scene = moving_scene(size, {1.3F, -0.6F}, {-3, 2});
    const auto image = [&](const Pixels<uint8_t>& colours, int seed) {
      return rig.image(filmed<T>(channels == 1 ? gray_of(colours) : colours, noise, seed));
    };
    const View<T> view = rig.output<T>(size, channels);
    const FrameBuffer result{{{{view.data, view.pitch}}}, view.memory};
    auto denoiser = std::make_shared<Denoiser>(options, rig.execution());
    Image other = image(scene.second, 1);
    denoiser->next(other, result);
    return [=, frame = image(scene.first, 2)]() mutable {
      denoiser->next(frame, result);
      std::swap(frame, other);
    };
  };
  return {name, prepare, is_timed};
}

const DenoiserOptions kFast{.effort = DenoiserEffort::of(Preset::fast)};

DenoiserOptions lightly_with_every_step() {
  DenoiserOptions options = kFast;
  options.effort.refining_grids = 2;
  options.effort.refines_video = options.effort.tries_stillness = true;
  return options;
}

const bool kAdded = add_scenarios({
    video<uint8_t>("denoiser_fast", kFast, 1, "gaussian:15", true),
    video<uint8_t>("denoiser_balanced", {}, 1, "gaussian:15", true),
    video<uint8_t>("denoiser_on_colour_and_impulses", lightly_with_every_step(), 3,
                   "gaussian:10+impulse:0.1"),
    video<uint16_t>("denoiser_on_a_deep_mosaic",
                    {.bayer = BayerPattern::grbg, .effort = kFast.effort}, 1,
                    "poisson:2+salt-pepper:0.2"),
});

}  // namespace
}  // namespace cellular::testing
