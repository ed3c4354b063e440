// How stereo's time, memory and accuracy answer to the range, the threads and the exposure.
#include <array>
#include <iostream>

#include "scores.h"
#include "stereo_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

constexpr int kNarrow = 64;
constexpr int kWide = 256;
constexpr std::array kGains{1.0, 0.5, 1.3};

// Its scratch only grows, so what it holds after a call is its peak.
double bytes_held(const StereoScene& scene, const cellular::StereoOptions& options,
                  const Settings& settings) {
  const cv::Mat1s result(scene.left.size());
  const double before = bytes_in_use();
  cellular::StereoMatcher matcher(options, settings.execution());
  compute(matcher, scene, result);
  return bytes_in_use() - before;
}

Table::Row costs_of(cellular::Preset preset, const std::vector<StereoScene>& scenes,
                    const Settings& settings) {
  std::array<double, 3> times{};
  std::array<double, 3> bytes{};
  double pixels = 0;
  for (const StereoScene& scene : scenes) {
    const cellular::StereoOptions narrow{.num_disparities = kNarrow,
                                         .effort = cellular::StereoEffort::of(preset)};
    cellular::StereoOptions wide = narrow;
    wide.num_disparities = kWide;
    cellular::StereoOptions temporal = narrow;
    temporal.temporal = true;
    const auto on = [](int threads) {
      return cellular::Execution{.backend = cellular::Backend::cpu, .threads = threads};
    };
    const std::vector<Lap> laps =
        race({matching("", scene, narrow, on(1)), matching("", scene, wide, on(1)),
              matching("", scene, narrow, on(2))},
             settings);
    for (size_t i = 0; i < times.size(); ++i) times[i] += laps[i].milliseconds;
    bytes[0] += bytes_held(scene, narrow, settings);
    bytes[1] += bytes_held(scene, wide, settings);
    bytes[2] += bytes_held(scene, temporal, settings);
    pixels += static_cast<double>(scene.left.total());
  }
  return {method_name(preset),         fixed(times[1] / times[0]),  fixed(times[0] / times[2]),
          fixed(bytes[0] / pixels, 1), fixed(bytes[1] / pixels, 1), fixed(bytes[2] / pixels, 1)};
}

Table::Row errors_of(cellular::Preset preset, const std::vector<StereoScene>& scenes,
                     const Settings& settings) {
  Table::Row row{method_name(preset)};
  for (const double gain : kGains) {
    std::vector<double> bad;
    for (StereoScene scene : scenes) {
      scene.right = cv::Mat(scene.right * gain).clone();
      const cv::Mat result =
          matching("", scene, options_for(scene, preset), settings.execution()).run();
      bad.push_back(bad_pixels(in_pixels(result), scene.truth, 2));
    }
    row.push_back(fixed(mean(bad)));
  }
  return row;
}

}  // namespace

void run_stereo_scaling(const Settings& settings) {
  if (settings.cpu_time)
    throw std::runtime_error("stereo-scaling uses two threads, so it cannot take --cpu-time");
  std::vector<StereoScene> scenes;
  for (const Path& folder : entries_of(settings.data / "stereo"))
    scenes.push_back(StereoScene::read(folder));
  Table costs("Stereo, range and threads", {"Method", "Time, 256 / 64", "Speed on two threads",
                                            "Bytes a pixel, 64", "256", "64, temporal"});
  Table errors("Stereo, bad-2 % with the right view's values multiplied",
               {"Method", "By 1", "By 0.5", "By 1.3, clipped"});
  for (const cellular::Preset preset : settings.presets) {
    costs.add(costs_of(preset, scenes, settings));
    errors.add(errors_of(preset, scenes, settings));
  }
  std::cout << costs << errors;
}

}  // namespace benchmark
