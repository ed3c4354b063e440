#include "camera/rigs.h"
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
        StereoOptions{.effort = StereoEffort::of(preset)}, rig.execution());
    return [matcher, left = rig.image(scene.first), right = rig.image(scene.second),
            outputs = StereoOutputs{.sixteenths = rig.output<int16_t>(size)}] {
      matcher->compute(left, right, outputs);
    };
  };
  return {name, prepare, true};
}

// Unrelated views give cells more labels than they can take, and the median wide windows.
Scenario::Step every_output_on_noise(Rig& rig, Size size) {
  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{
          .min_disparity = -300,
          .num_disparities = 700,
          .window = 9,
          .cross_check_tolerance = 40,
          .fill_occlusions = false,
          .effort = {.search = {.moves = {{.sweeps = 3}}, .rounds = 1, .coarse_rounds = 1},
                     .votes = true,
                     .medians = 1,
                     .smoothings = kMaxStereoSmoothings}},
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

// A darker view has its exposure matched, and the picture shows the range that was found.
Scenario::Step picture_of_a_dark_view(Rig& rig, Size size) {
  MovingScene scene = moving_scene(size, {-2, 0}, {-5, 0});
  for (uint8_t& value : scene.second.values) value /= 2;
  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{.cross_check_tolerance = -1,
                    .effort = {.search = {.rounds = 1, .coarse_rounds = 1}}},
      rig.execution());
  const StereoOutputs outputs{.picture = {PixelFormat::rgb, rig.output<uint8_t>(size, 3)}};
  return [=, left = rig.image(scene.first), right = rig.image(scene.second)] {
    matcher->compute(left, right, outputs);
  };
}

// One frame has colour and the other none, and each covers only part of its view.
Scenario::Step depth_from_raw_frames(Rig& rig, Size size) {
  const MovingScene scene = moving_scene(size, {-2, 0}, {-5, 0});
  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{.effort = {.search = {.rounds = 0, .coarse_rounds = 1}},
                    .calibration = askew_rig(size),
                    .max_depth = 30,
                    .depth_unit = size.height > 1000 * size.width ? 1 : 0.001F,
                    .min_confidence = 0.1F},
      rig.execution());
  const StereoOutputs outputs{.sixteenths = rig.output<int16_t>(size),
                              .confidence = rig.output<uint8_t>(size),
                              .depth = rig.output<float>(size),
                              .encoded_depth = rig.output<uint16_t>(size),
                              .rectified = {PixelFormat::bgr, rig.output<uint8_t>(size, 3)}};
  return [=, left = rig.image(scene.first), right = rig.image(gray_of(scene.second))] {
    matcher->compute(left, right, outputs);
  };
}

// Small views are probed at full size, which finds no more drift than this.
Scenario::Step drifted_rows(Rig& rig, Size size) {
  const MovingScene scene = moving_scene(size, {-2, 0.6F}, {-5, 0.6F});
  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{.cross_check_tolerance = -1, .effort = {.search = {.rounds = 0}}},
      rig.execution());
  const StereoOutputs outputs{.sixteenths = rig.output<int16_t>(size)};
  return [=, left = rig.image(scene.first), right = rig.image(scene.second)] {
    matcher->compute(left, right, outputs);
  };
}

// A sky over a pattern that repeats, with a search that is thorough enough for thin things at full
// size.
Scenario::Step sky_over_a_fence(Rig& rig, Size size) {
  const MovingScene tile = moving_scene(size, {}, {});
  MovingScene scene = tile;
  for (int y = 0; y < size.height; ++y) {
    for (int i = 0; i < 3 * size.width; ++i) {
      const auto pixel = [&](int x) {
        return y < size.height / 2 ? 200 : tile.first.clamped(x % 20, y, i % 3);
      };
      scene.first.at(i / 3, y, i % 3) = static_cast<uint8_t>(pixel(i / 3));
      scene.second.at(i / 3, y, i % 3) = static_cast<uint8_t>(pixel(i / 3 + 14));
    }
  }
  auto matcher = std::make_shared<StereoMatcher>(
      StereoOptions{
          .effort = {.search = {.moves = {{.sweeps = 1}}, .rounds = 3, .coarse_rounds = 1}}},
      rig.execution());
  const StereoOutputs outputs{.sixteenths = rig.output<int16_t>(size)};
  return [=, left = rig.image(scene.first), right = rig.image(scene.second)] {
    matcher->compute(left, right, outputs);
  };
}

// The last energy is among the results.
Scenario searching(const char* name, StereoOptions options) {
  options.record_energies = true;
  const auto prepare = [=](Rig& rig, Size size) {
    const MovingScene scene = moving_scene(size, {1, 0}, {-4, 0});
    auto matcher = std::make_shared<StereoMatcher>(options, rig.execution());
    return [matcher, &executor = rig.executor(), left = rig.image(scene.first),
            right = rig.image(scene.second),
            outputs = StereoOutputs{.sixteenths = rig.output<int16_t>(size)},
            energy = rig.output<int64_t>({1, 1})] {
      matcher->compute(left, right, outputs);
      executor.copy(energy.data, &matcher->energies().back().energy, 1);
    };
  };
  return {name, prepare};
}

StereoOptions published(const LocalSearch& search, const PublishedEnergy& energy = {}) {
  return {.min_disparity = -1,
          .num_disparities = 6,
          .effort = {StereoModel::published, search},
          .energy = energy};
}

LocalSearch random_operators() {
  LocalSearch search{.moves = {{Operator::propagation}}, .start = Start::random, .rounds = 1};
  for (int kind = static_cast<int>(Operator::pixels_move);
       kind < static_cast<int>(Operator::message); ++kind) {
    search.moves.push_back(
        {.kind = static_cast<Operator>(kind), .reach = 1, .pixels = 3, .tries = 1});
  }
  return search;
}

const bool kAdded = add_scenarios({
    timed("stereo_fast", Preset::fast),
    timed("stereo_balanced", Preset::balanced),
    {"stereo_picture_of_a_dark_view", picture_of_a_dark_view},
    {"stereo_sky_over_a_fence", sky_over_a_fence},
    {"stereo_every_output_on_noise", every_output_on_noise},
    {"stereo_depth_from_raw_frames", depth_from_raw_frames},
    {"stereo_drifted_rows", drifted_rows},
    searching("stereo_temporal",
              {.num_disparities = 16,
               .effort = {.search = {.moves = {{}, {Operator::line}}, .rounds = 1}},
               .temporal = true}),
    searching(
        "stereo_published_cells",
        published({.moves = {{.sweeps = 1}, {Operator::line}}, .start = Start::zero, .rounds = 1},
                  {.data = DataCost::gradient})),
    searching("stereo_published_operators", published(random_operators())),
    searching("stereo_published_synchronized",
              published({.moves = {{Operator::local_move}, {Operator::propagation}},
                         .frontiers = Frontiers::synchronized,
                         .start = Start::winner_takes_all,
                         .rounds = 1},
                        {.data = DataCost::euclidean})),
});

}  // namespace
}  // namespace cellular::testing
