// cellmat-cuda-check: runs every lane operation and every scenario on a GPU, compares them with the
// CPU bit for bit, and times the main ones. It needs only the core and NVIDIA's driver.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "cuda/device.h"
#include "cuda/profiler.h"
#include "cuda/workloads.h"
#include "runtime/lane_conformance.h"

namespace cellular::testing {
namespace {

constexpr int kSkipped = 77;  // The exit status that Meson and Automake count as a skip.
// The last is also the size that is timed.
constexpr Size kSizes[]{{1, 1},    {65, 3},   {2, 37},    {133, 75},
                        {4000, 1}, {1, 4000}, {641, 479}, {1920, 1080}};
// A stream that takes turns between two sets of planes has both its graphs by then.
constexpr int kStepsToSettle = 6;

struct Settings {
  int device = 0;
  std::string only;
  int largest = INT32_MAX;
  bool profile = false;
  int repeats = 30;
};

class Check {
 public:
  explicit Check(Settings settings) : settings_(std::move(settings)) {
    std::copy_if(std::begin(kSizes), std::end(kSizes), std::back_inserter(sizes_),
                 [&](Size size) { return size.width * size.height <= settings_.largest; });
  }

  int run() {
    const CudaDevice device = cuda_devices().at(settings_.device);
    std::printf("GPU: %s (sm_%d)\n", device.name.c_str(), device.architecture);
    std::string faults;
    for (const std::string& fault : nonconforming_lane_operations(*gpu())) {
      faults += " [" + fault + "]";
    }
    report("lane operations", faults);
    for (const Scenario& scenario : scenarios()) {
      if (chosen(scenario)) report(scenario.name, differences(scenario));
    }
    if (settings_.repeats > 0) time_scenarios();
    if (settings_.profile) profile_scenarios();
    std::printf("%d passed, %d failed\n", passed_, failed_);
    return failed_ == 0 ? 0 : 1;
  }

 private:
  bool chosen(const Scenario& scenario) const {
    return scenario.name.find(settings_.only) != std::string::npos;
  }

  std::shared_ptr<Executor> gpu() const {
    return make_executor({.backend = Backend::cuda, .cuda_device = settings_.device});
  }

  void report(const std::string& name, const std::string& faults) {
    std::printf("%-40s %s%s\n", name.c_str(),
                faults.empty() ? "identical" : "DIFFERS:", faults.c_str());
    std::fflush(stdout);
    ++(faults.empty() ? passed_ : failed_);
  }

  std::string differences(const Scenario& scenario) const {
    std::string faults;
    for (const Size size : sizes_) {
      Rig cpu(make_executor({.backend = Backend::cpu}));
      const std::vector<uint8_t> expected = scenario.results(cpu, size, kStepsToSettle);
      Rig on_device(make_executor(stream_.execution()), Memory::device);
      if (scenario.results(on_device, size, kStepsToSettle) != expected)
        faults += text(" [", size, ", device views]");
      Rig on_host(gpu(), Memory::host);
      if (scenario.results(on_host, size, kStepsToSettle) != expected)
        faults += text(" [", size, ", host views]");
    }
    return faults;
  }

  // With its own stream, an object returns only when its work is done.
  double median_milliseconds(const Scenario& scenario, Memory memory) const {
    Rig rig(gpu(), memory);
    const Scenario::Step step = scenario.prepare(rig, sizes_.back());
    std::vector<double> times;
    for (int i = 0; i < kStepsToSettle; ++i) step();
    for (int i = 0; i < settings_.repeats; ++i) {
      const auto start = std::chrono::steady_clock::now();
      step();
      const auto end = std::chrono::steady_clock::now();
      times.push_back(std::chrono::duration<double, std::milli>(end - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  void time_scenarios() const {
    std::printf("\nMilliseconds a call at %s, the median of %d, with frames on the:\n",
                text(sizes_.back()).c_str(), settings_.repeats);
    std::printf("%-40s %8s %8s\n", "", "device", "host");
    for (const Scenario& scenario : workloads()) {
      if (!chosen(scenario)) continue;
      const double on_device = median_milliseconds(scenario, Memory::device);
      std::printf("%-40s %8.3f %8.3f\n", scenario.name.c_str(), on_device,
                  median_milliseconds(scenario, Memory::host));
    }
  }

  void profile_scenarios() const {
    for (const Scenario& scenario : workloads()) {
      if (!chosen(scenario)) continue;
      const auto profiler = std::make_shared<Profiler>(stream_);
      Rig rig(profiler);
      const Scenario::Step step = scenario.prepare(rig, sizes_.back());
      step();
      step();
      profiler->clear();
      step();
      std::printf("\n%s, in microseconds:\n%s", scenario.name.c_str(), profiler->report().c_str());
    }
  }

  Settings settings_;
  CallersStream stream_{settings_.device};
  std::vector<Size> sizes_;
  int passed_ = 0;
  int failed_ = 0;
};

}  // namespace
}  // namespace cellular::testing

int main(int argc, char** argv) try {
  cellular::testing::Settings settings;
  CLI::App app("Compares cellmat's CUDA backend with its CPU backend, and times it.");
  app.add_option("--device", settings.device, "The CUDA device");
  app.add_option("--only", settings.only, "Only the scenarios whose names contain this");
  app.add_option("--largest", settings.largest, "Only sizes of up to this many pixels")
      ->check(CLI::PositiveNumber);
  app.add_flag("--small{10000}", settings.largest, "Only small sizes, for compute-sanitizer");
  app.add_option("--repeats", settings.repeats, "Timed calls of each scenario; 0 for none");
  app.add_flag("--profile", settings.profile, "Also time each kernel");
  CLI11_PARSE(app, argc, argv);

  if (const std::string obstacle = cellular::why_no_cuda(settings.device); !obstacle.empty()) {
    std::printf("Skipped: %s.\n", obstacle.c_str());
    return cellular::testing::kSkipped;
  }
  return cellular::testing::Check(settings).run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "cellmat-cuda-check: %s\n", error.what());
  return 1;
}
