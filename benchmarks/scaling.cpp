#include "scaling.h"

#include <thread>

namespace benchmark {

void Scaling::operator+=(const Scaling& other) {
  one_thread += other.one_thread;
  two_threads += other.two_threads;
  two_objects += other.two_objects;
  bytes += other.bytes;
}

Scaling measure_scaling(const Settings& settings,
                        const std::function<Method(const cellular::Execution&)>& make) {
  if (settings.cpu_time)
    throw std::runtime_error("this benchmark uses two threads, so it cannot take --cpu-time");
  const auto on = [&](int threads) {
    return make({.backend = cellular::Backend::cpu, .threads = threads});
  };
  // Scratch only grows, so what is held after a call is the peak.
  const Method one = on(1);
  const double before = bytes_in_use();
  one.run();
  const double bytes = bytes_in_use() - before;
  const Method side_by_side{"", [one, another = on(1)] {
                              const std::jthread other(another.run);
                              return one.run();
                            }};
  const std::vector<Lap> laps = race({one, on(2), side_by_side}, settings);
  return {laps[0].milliseconds, laps[1].milliseconds, laps[2].milliseconds, bytes};
}

cv::Mat tiled(const cv::Mat& tile, cv::Size size) {
  return cv::repeat(tile, size.height / tile.rows + 1, size.width / tile.cols + 1)({{}, size})
      .clone();
}

}  // namespace benchmark
