// What the capabilities' benchmarks share: settings, timing and the data folder.
#pragma once

#include <filesystem>
#include <functional>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "plot.h"

namespace benchmark {

using Path = std::filesystem::path;

struct Settings {
  Path data;
  std::vector<cellular::Preset> presets{cellular::Preset::fast, cellular::Preset::balanced,
                                        cellular::Preset::quality};
  bool are_presets_chosen = false;
  int threads = 1;
  int repeats = 5;
  bool per_scene = false;
  bool cpu_time = false;
  bool main_peer_only = false;
  std::string window;  ///< If not empty, the only one to time the training of.

  /// Of `growth`: 1080p, ten times that, 8K, and a large still.
  std::vector<double> megapixels{2.0736, 20.736, 33.1776, 100};
  std::function<void(const Panel&)> draw;  ///< Adds to the plot.

  /// For the superpixels. Debian's opencv-doc has this one.
  Path video = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";

  /// For the capabilities whose `reference` is quick enough to stand beside the rest.
  std::vector<cellular::Preset> presets_and_reference() const {
    std::vector<cellular::Preset> all = presets;
    if (!are_presets_chosen) all.push_back(cellular::Preset::reference);
    return all;
  }

  cellular::Execution execution() const {
    return {.backend = cellular::Backend::cpu, .threads = threads};
  }
};

void run_stereo(const Settings& settings);
void run_stereo_scaling(const Settings& settings);
void run_stereo_video(const Settings& settings);
void run_energy(const Settings& settings);
void run_operators(const Settings& settings);
void run_flow(const Settings& settings);
void run_flow_parts(const Settings& settings);
void run_flow_reference(const Settings& settings);
void run_flow_scaling(const Settings& settings);
void run_flow_variants(const Settings& settings);
void run_flow_video(const Settings& settings);
void run_superpixels(const Settings& settings);
void run_superpixels_density(const Settings& settings);
void run_superpixels_scaling(const Settings& settings);
void run_superpixels_video(const Settings& settings);
void run_mesh(const Settings& settings);
void run_tour(const Settings& settings);
void run_denoise(const Settings& settings);
void run_training(const Settings& settings);
void run_growth(const Settings& settings);
void run_faces(const Settings& settings);
void run_elements(const Settings& settings);  ///< In a build with GStreamer.

/// A contender. It keeps its object and its buffers from one call to the next.
struct Method {
  std::string name;
  std::function<cv::Mat()> run;
};

/// A preset's name in the tables.
std::string method_name(cellular::Preset preset);

struct Lap {
  cv::Mat result;
  double milliseconds;
};

/// Runs the methods in turn, `repeats` times over, so that a slow spell of the machine hits them
/// all. Gives each one's result and its best time.
std::vector<Lap> race(const std::vector<Method>& methods, const Settings& settings);

/// In milliseconds, for work that is too long to repeat, or that changes a state.
double time_once(const std::function<void()>& work, const Settings& settings);

/// On the heap.
double bytes_in_use();

/// The most that the process has held since the last reset, which also returns its free memory.
double peak_bytes();
void reset_peak_bytes();

/// What `folder` holds whose name starts with `prefix`, in order. Throws if that is nothing.
std::vector<Path> entries_of(const Path& folder, const std::string& prefix = "");

/// cv::imread that throws for a file that it cannot read.
cv::Mat read_image(const Path& file, int flags);

/// Throws unless the images of `scene` have one size.
void require_one_size(const Path& scene, const std::vector<cv::Mat>& images);

}  // namespace benchmark
