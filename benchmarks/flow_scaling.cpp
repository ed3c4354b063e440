// How flow's time and memory answer to the size of the frames and to the threads.
#include <iostream>
#include <thread>

#include "flow_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

// The scene repeated rather than enlarged, so that each size has the same detail and motion.
FlowScene tiled(const FlowScene& scene, cv::Size size) {
  FlowScene::Frames frames;
  for (const int i : {0, 1}) {
    const cv::Mat& tile = scene.color[i];
    frames[i] =
        cv::repeat(tile, size.height / tile.rows + 1, size.width / tile.cols + 1)({{}, size})
            .clone();
  }
  return {frames, {}};
}

// What the machine's two threads can do when they share nothing.
Method side_by_side(const Method& first, const Method& second) {
  return {"", [=] {
            const std::jthread other(second.run);
            return first.run();
          }};
}

}  // namespace

void run_flow_scaling(const Settings& settings) {
  if (settings.cpu_time)
    throw std::runtime_error("flow-scaling uses two threads, so it cannot take --cpu-time");
  const FlowScene source = FlowScene::read(entries_of(settings.data / "flow", "sintel").front());
  Table table("Optical flow, size and threads",
              {"Method", "Size", "Time, ms", "ns a pixel", "Speed on two threads", "Of two objects",
               "Bytes a pixel"});
  for (const cellular::Preset preset : settings.presets) {
    for (const cv::Size size : {cv::Size(640, 480), cv::Size(1920, 1080), cv::Size(3840, 2160)}) {
      const FlowScene scene = tiled(source, size);
      const auto on = [&](int threads) {
        return dls("", scene, cellular::FlowEffort::of(preset),
                   {.backend = cellular::Backend::cpu, .threads = threads});
      };
      // Scratch only grows, so what is held after a call is the peak.
      const Method one = on(1);
      const double before = bytes_in_use();
      one.run();
      const double bytes = bytes_in_use() - before;
      const std::vector<Lap> laps = race({one, on(2), side_by_side(one, on(1))}, settings);
      table.add({method_name(preset), cv::format("%dx%d", size.width, size.height),
                 fixed(laps[0].milliseconds, 1), fixed(laps[0].milliseconds * 1e6 / size.area(), 1),
                 fixed(laps[0].milliseconds / laps[1].milliseconds),
                 fixed(2 * laps[0].milliseconds / laps[2].milliseconds),
                 fixed(bytes / size.area(), 1)});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
