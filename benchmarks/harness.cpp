#include "harness.h"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>
#include <opencv2/imgcodecs.hpp>
#include <stdexcept>

namespace benchmark {
namespace {

double milliseconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

}  // namespace

std::string method_name(cellular::Preset preset) {
  return "cellmat " + std::string(cellular::name_of(preset));
}

std::vector<Lap> race(const std::vector<Method>& methods, const Settings& settings) {
  const clockid_t clock = settings.cpu_time ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  std::vector<Lap> laps(methods.size(), {{}, std::numeric_limits<double>::infinity()});
  for (int repeat = 0; repeat < settings.repeats; ++repeat) {
    for (size_t i = 0; i < methods.size(); ++i) {
      const double start = milliseconds_on(clock);
      laps[i].result = methods[i].run();
      laps[i].milliseconds = std::min(laps[i].milliseconds, milliseconds_on(clock) - start);
    }
  }
  return laps;
}

double time_once(const std::function<void()>& work, const Settings& settings) {
  Settings once = settings;
  once.repeats = 1;
  const auto run = [&] {
    work();
    return cv::Mat();
  };
  return race({{"", run}}, once).front().milliseconds;
}

double bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void reset_peak_bytes() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

std::vector<Path> entries_of(const Path& folder, const std::string& prefix) {
  if (!std::filesystem::is_directory(folder)) {
    throw std::runtime_error(folder.string() + " is not a folder");
  }
  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && !name.starts_with('.')) entries.push_back(entry);
  }
  if (entries.empty())
    throw std::runtime_error("nothing matches " + (folder / prefix).string() + "*");
  std::sort(entries.begin(), entries.end());
  return entries;
}

cv::Mat read_image(const Path& file, int flags) {
  cv::Mat image = cv::imread(file, flags);
  if (image.empty()) throw std::runtime_error("cannot read " + file.string() + " as an image");
  return image;
}

void require_one_size(const Path& scene, const std::vector<cv::Mat>& images) {
  for (const cv::Mat& image : images) {
    if (image.size() != images.front().size()) {
      throw std::runtime_error("the files in " + scene.string() + " differ in size");
    }
  }
}

}  // namespace benchmark
