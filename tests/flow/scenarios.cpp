#include <array>
#include <limits>

#include "cellular/interpolation.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// Unrelated frames would have no flow. This one shares enough with `noise` of seed 1 to keep it.
template <class T>
Pixels<T> partly_alike(Size size, int channels) {
  Pixels<T> frame = noise<T>(size, channels, 2);
  std::copy_n(noise<T>(size, channels, 1).values.begin(), frame.values.size() / 2,
              frame.values.begin());
  return frame;
}

// As on video: each step takes one new frame.
Scenario timed(const char* name, Preset preset) {
  const auto prepare = [=](Rig& rig, Size size) {
    const float fast = static_cast<float>(size.width) / 50;
    const MovingScene scene = moving_scene(size, {1.3F, -0.6F}, {-fast, fast / 2});
    auto estimator = std::make_shared<FlowEstimator>(FlowOptions{.effort = FlowEffort::of(preset)},
                                                     rig.execution());
    const FlowOutputs outputs{.flow = rig.output<FlowVector>(size)};
    Image other = rig.image(scene.second);
    estimator->next(other, outputs);
    return [=, frame = rig.image(scene.first)]() mutable {
      estimator->next(frame, outputs);
      std::swap(frame, other);
    };
  };
  return {name, prepare, true};
}

Scenario::Step every_output_on_noise(Rig& rig, Size size) {
  FlowOptions options{.seed = 7, .effort = FlowEffort::of(Preset::quality)};
  options.effort.warps = options.effort.finest_warps = options.effort.relax_sweeps = 1;
  auto estimator = std::make_shared<FlowEstimator>(options, rig.execution());
  Pixels<FlowVector> initial(size.width, size.height, 1, {9.5F, -3});
  for (size_t i = 0; i < initial.values.size(); i += 3) {
    initial.values[i] = {std::numeric_limits<float>::quiet_NaN(), i % 2 == 0 ? 1e10F : -3e4F};
  }
  const FlowOutputs outputs{.flow = rig.output<FlowVector>(size),
                            .consistent = rig.output<uint8_t>(size),
                            .picture = {PixelFormat::bgr, rig.output<uint8_t>(size, 3)},
                            .picture_range = FlowOutputs::kFitRange,
                            .confidence = rig.output<uint8_t>(size)};
  return [=, first = rig.image(noise<uint8_t>(size, 3, 1)),
          second = rig.image(partly_alike<uint8_t>(size, 3)),
          start = rig.input(initial)] { estimator->compute(first, second, outputs, start); };
}

Scenario::Step temporal_arrows_on_deep_grey(Rig& rig, Size size) {
  auto estimator = std::make_shared<FlowEstimator>(
      FlowOptions{.effort = FlowEffort::of(Preset::fast), .temporal = true}, rig.execution());
  const FlowOutputs outputs{.flow = rig.output<FlowVector>(size),
                            .picture = {PixelFormat::xrgb, rig.output<uint8_t>(size, 4)},
                            .picture_range = FlowOutputs::kFitRange,
                            .style = FlowStyle::arrows};
  return [=, frames = std::array{rig.image(noise<uint16_t>(size, 1, 1)),
                                 rig.image(partly_alike<uint16_t>(size, 1))}] {
    for (int i = 0; i < 3; ++i) estimator->next(frames[i % 2], outputs);
  };
}

Scenario::Step without_relaxation(Rig& rig, Size size) {
  FlowOptions options{.effort = FlowEffort::of(Preset::fast)};
  options.effort.warps = options.effort.finest_warps = 0;
  options.effort.search_level = 8;
  return [estimator = std::make_shared<FlowEstimator>(options, rig.execution()),
          first = rig.image(noise<uint8_t>(size, 1, 1)),
          second = rig.image(noise<uint8_t>(size, 1, 2)),
          outputs = FlowOutputs{.flow = rig.output<FlowVector>(size)}] {
    estimator->compute(first, second, outputs);
  };
}

// A second pair has an acceleration.
template <class T>
Scenario::Step interpolation(Rig& rig, Size size) {
  const View<T> view = rig.output<T>(size);
  return [interpolator = std::make_shared<FrameInterpolator>(
              InterpolationOptions{FlowEffort::of(Preset::fast)}, rig.execution()),
          frames = std::array{rig.image(noise<T>(size, 1, 1)), rig.image(partly_alike<T>(size, 1))},
          result = FrameBuffer{{{{view.data, view.pitch}}}, view.memory}] {
    interpolator->compute(frames[0], frames[1], 0.5, result);
    if (sizeof(T) > 1) return;
    interpolator->next(frames[0]);
    interpolator->draw(0.3, result);
  };
}

// A light search on a few cells, since the published model is slow.
Scenario published(const char* name, const LocalSearch& search) {
  const auto prepare = [=](Rig& rig, Size size) {
    size = {std::min(size.width, 45), std::min(size.height, 35)};
    const MovingScene scene = moving_scene(size, {1.3F, -0.6F}, {-2, 1});
    auto estimator = std::make_shared<FlowEstimator>(
        FlowOptions{.effort = {.model = FlowModel::published, .search = search},
                    .energy = {.window = 1, .max_motion = search.start == Start::pyramid ? 4 : 2}},
        rig.execution());
    return [estimator, first = rig.image(scene.first), second = rig.image(scene.second),
            outputs = FlowOutputs{.flow = rig.output<FlowVector>(size),
                                  .consistent = rig.output<uint8_t>(size)}] {
      estimator->compute(first, second, outputs);
    };
  };
  return {name, prepare};
}

const bool kAdded = add_scenarios({
    {"flow_temporal_arrows_on_deep_grey", temporal_arrows_on_deep_grey},
    published("flow_reference", {.moves = {{Operator::propagation}, {Operator::local_move}},
                                 .frontiers = Frontiers::synchronized,
                                 .start = Start::random,
                                 .rounds = 1}),
    published("flow_moves_in_cells", {.moves = {Move::named("window-jump:tries=1:reach=1"),
                                                Move::named("pixels-move:tries=1:pixels=2"),
                                                Move::named("message:sweeps=1")},
                                      .rounds = 1,
                                      .coarse_rounds = 0}),
    {"interpolation_of_bytes", interpolation<uint8_t>},
    {"interpolation_of_words", interpolation<uint16_t>},
    {"flow_without_relaxation", without_relaxation},
    timed("flow_fast", Preset::fast),
    timed("flow_balanced", Preset::balanced),
    {"flow_every_output_on_noise", every_output_on_noise},
});

}  // namespace
}  // namespace cellular::testing
