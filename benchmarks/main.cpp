// cellmat-benchmark: scores and times each capability beside its peers in OpenCV.
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <fstream>
#include <iostream>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "harness.h"

namespace benchmark {
namespace {

using Parts = std::vector<std::pair<std::string, void (*)(const Settings&)>>;

// Training comes first, because its memory is that of the whole process.
const Parts& parts() {
  static const Parts all{{"training", run_training},
                         {"denoise", run_denoise},
                         {"stereo", run_stereo},
                         {"stereo-obstacles", run_stereo_obstacles},
                         {"stereo-confidence", run_stereo_confidence},
                         {"stereo-video", run_stereo_video},
                         {"energy", run_energy},
                         {"operators", run_operators},
                         {"flow", run_flow},
                         {"flow-variants", run_flow_variants},
                         {"flow-parts", run_flow_parts},
                         {"flow-reference", run_flow_reference},
                         {"superpixels", run_superpixels},
                         {"superpixels-video", run_superpixels_video},
                         {"mesh", run_mesh},
                         {"tour", run_tour},
                         {"threads", run_threads},
                         {"growth", run_growth},
#ifdef CELLMAT_PLUGIN
                         {"elements", run_elements},
#endif
                         {"faces", run_faces}};
  return all;
}

std::string processor() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

// Some peers allocate in every call. Keeping freed memory spares them the page faults.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

int run(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> chosen;
  std::string simd;
  std::map<std::string, cellular::Preset> presets;
  for (const auto preset : settings.presets_and_reference())
    presets.emplace(cellular::name_of(preset), preset);
  std::vector<std::string> chosen_presets;

  CLI::App app("Scores and times cellmat beside OpenCV, and prints Markdown tables.");
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("cellmat-benchmark: ") + error.what() + '\n';
  });
  app.add_option("data", settings.data, "The folder of scenes")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("parts", chosen, "What to run; by default, everything")
      ->check(CLI::IsMember(parts()));
  app.add_option("--preset", chosen_presets, "Only this preset; may be repeated")
      ->allow_extra_args(false)
      ->check(CLI::IsMember(presets));
  app.add_option("--threads", settings.threads, "Threads, for cellmat and OpenCV alike")
      ->capture_default_str()
      ->check(CLI::Range(1, cellular::kMaxThreads));
  app.add_option("--repeats", settings.repeats, "Runs of each method; the best time counts")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  app.add_option("--simd", simd, "The lane layer for cellmat; by default, the best");
  app.add_flag("--per-scene", settings.per_scene, "Also print each scene's figures");
  app.add_flag("--cpu-time", settings.cpu_time, "Count the thread's CPU time, for a busy machine");
  app.add_flag("--main-peer-only", settings.main_peer_only, "Skip all peers but DIS and SLIC");
  app.add_option("--window", settings.window, "Time the training of this window only");
  app.add_option("--megapixels", settings.megapixels, "The sizes for growth")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0.01, 250.0));
  app.add_option("--video", settings.video, "For superpixels-video")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  if (settings.cpu_time && settings.threads > 1) {
    throw std::runtime_error("--cpu-time counts one thread only, so it needs --threads 1");
  }
  settings.are_presets_chosen = !chosen_presets.empty();
  if (settings.are_presets_chosen) settings.presets.clear();
  for (const std::string& name : chosen_presets) settings.presets.push_back(presets.at(name));
  if (!simd.empty()) setenv("CELLMAT_SIMD", simd.c_str(), 1);
  const std::string_view layer = cellular::cpu_device().simd;
  cv::setNumThreads(settings.threads);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
  keep_freed_memory();

  std::cout << "Processor: " << processor() << ", " << layer
            << "; compiler: " __VERSION__ "; OpenCV: " << cv::getVersionString()
            << "; threads: " << settings.threads << "; "
            << (settings.cpu_time ? "CPU" : "wall-clock") << " time, best of " << settings.repeats
            << ".\n\n";
  for (const auto& [name, run_part] : parts()) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) run_part(settings);
  }
  return 0;
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  try {
    return benchmark::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellmat-benchmark: " << error.what() << '\n';
    return 1;
  }
}
