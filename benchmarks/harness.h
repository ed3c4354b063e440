// What the capabilities' benchmarks share: settings, timing and the gathering of scores.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "table.h"

namespace benchmark {

using Path = std::filesystem::path;
using Call = std::function<void()>;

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

  /// For the superpixels. Debian's opencv-doc has this one.
  Path video = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";

  /// For the capabilities whose `reference` is quick enough to stand beside the rest.
  std::vector<cellular::Preset> presets_and_reference() const {
    std::vector<cellular::Preset> all = presets;
    if (!are_presets_chosen) all.push_back(cellular::Preset::reference);
    return all;
  }

  /// For work that is too long to repeat, or that changes a state.
  Settings once() const {
    Settings copy = *this;
    copy.repeats = 1;
    return copy;
  }

  cellular::Execution execution() const {
    return {.backend = cellular::Backend::cpu, .threads = threads};
  }
};

void run_stereo(const Settings& settings);
void run_stereo_obstacles(const Settings& settings);
void run_stereo_confidence(const Settings& settings);
void run_stereo_video(const Settings& settings);
void run_energy(const Settings& settings);
void run_operators(const Settings& settings);
void run_flow(const Settings& settings);
void run_flow_parts(const Settings& settings);
void run_flow_reference(const Settings& settings);
void run_flow_variants(const Settings& settings);
void run_superpixels(const Settings& settings);
void run_superpixels_video(const Settings& settings);
void run_mesh(const Settings& settings);
void run_tour(const Settings& settings);
void run_denoise(const Settings& settings);
void run_training(const Settings& settings);
void run_threads(const Settings& settings);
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

/// In milliseconds.
double time_once(const Call& work, const Settings& settings);

/// Races calls that do the same work, and gives the first one's time and each other's ratio to it.
Table::Row overheads(const std::string& work, const std::vector<Call>& calls, Settings settings);

/// One method's figures on a scene, or on a set of scenes.
struct Tally {
  std::string method;
  std::map<std::string, std::vector<double>> scores;  ///< By name, with a value for each scene.
  double milliseconds = 0;

  double mean(const std::string& score) const;
};

/// Gathers the figures of one capability.
class Standings {
 public:
  using Scores = std::map<std::string, double>;
  /// Makes a method's cells. `all` has every method's tally on the same scenes, in their order.
  using Cells = std::function<Table::Row(const Tally& own, const std::vector<Tally>& all)>;

  explicit Standings(Settings settings) : settings_(std::move(settings)) {}

  /// Races the methods on the scene of that name, which belongs to `set`.
  void run(const std::vector<Method>& methods, const std::string& scene, const std::string& set,
           const std::function<Scores(const cv::Mat& result)>& score);

  /// The `headings` follow those of the scenes and the method.
  void print(const std::string& title, Table::Row headings, const Cells& cells) const;

 private:
  Settings settings_;
  std::map<std::string, std::vector<Tally>> scenes_;
  std::map<std::string, std::vector<Tally>> sets_;
};

/// On the heap.
double bytes_in_use();

/// The most that the process has held since the last reset, which also returns its free memory.
double peak_bytes();
void reset_peak_bytes();

}  // namespace benchmark
