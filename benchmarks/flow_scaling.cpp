// How flow's time and memory answer to the size of the frames and to the threads.
#include <iostream>

#include "flow_scenes.h"
#include "scaling.h"
#include "table.h"

namespace benchmark {

void run_flow_scaling(const Settings& settings) {
  const FlowScene source = FlowScene::read(entries_of(settings.data / "flow", "sintel").front());
  Table table("Optical flow, size and threads",
              {"Method", "Size", "Time, ms", "ns a pixel", "Speed on two threads", "Of two objects",
               "Bytes a pixel"});
  for (const cellular::Preset preset : settings.presets) {
    for (const cv::Size size : {cv::Size(640, 480), cv::Size(1920, 1080), cv::Size(3840, 2160)}) {
      const FlowScene scene{{tiled(source.color[0], size), tiled(source.color[1], size)}, {}};
      const Scaling found = measure_scaling(settings, [&](const cellular::Execution& execution) {
        return dls("", scene, cellular::FlowEffort::of(preset), execution);
      });
      table.add({method_name(preset), cv::format("%dx%d", size.width, size.height),
                 fixed(found.one_thread, 1), fixed(found.one_thread * 1e6 / size.area(), 1),
                 fixed(found.one_thread / found.two_threads),
                 fixed(2 * found.one_thread / found.two_objects),
                 fixed(found.bytes / size.area(), 1)});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
