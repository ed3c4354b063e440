#include <algorithm>
#include <memory>

#include "cellular/interpolation.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "commands/options.h"
#include "report/results.h"

namespace cellmat {
namespace {

/// What `auto` takes for a subcommand.
struct Choice {
  std::string capability;
  std::string obstacle;  ///< Empty for the GPU.
};

// Making an object puts the GPU on trial.
template <class Core, class... Arguments>
Choice choice_of(const char* capability, const Arguments&... arguments) {
  Choice choice{capability, ""};
  const auto log = [&](cellular::LogLevel /*level*/, const std::string& message) {
    choice.obstacle = message.substr(message.find(": ") + 2);
  };
  const Core core(arguments..., {.log = log});
  return choice;
}

std::vector<Choice> choices() {
  using namespace cellular;
  return {choice_of<Denoiser>("denoise", DenoiserOptions()),
          choice_of<StackDenoiser>("stackfilter", StackFilter::built_in()),
          choice_of<StackTrainer>("train", StackWindow::named(kDefaultStackWindow),
                                  StackTrainingOptions()),
          choice_of<SuperpixelSegmenter>("superpixels", SuperpixelOptions()),
          choice_of<StereoMatcher>("stereo", StereoOptions()),
          choice_of<FlowEstimator>("flow", FlowOptions()),
          choice_of<FrameInterpolator>("interpolate", InterpolationOptions()),
          choice_of<MeshBuilder>("mesh", MeshOptions()),
          choice_of<TourSolver>("tour", TourOptions())};
}

std::ptrdiff_t count_with(const std::vector<Choice>& all, const std::string& obstacle) {
  return std::count_if(all.begin(), all.end(),
                       [&](const Choice& each) { return each.obstacle == obstacle; });
}

Json json_of_devices() {
  const cellular::CpuDevice cpu = cellular::cpu_device();
  Json gpus = Json::array();
  for (const cellular::CudaDevice& gpu : cellular::cuda_devices()) {
    gpus.push_back({{"id", gpu.id},
                    {"name", gpu.name},
                    {"architecture", "sm_" + std::to_string(gpu.architecture)},
                    {"multiprocessors", gpu.multiprocessors},
                    {"memory_bytes", gpu.memory_bytes},
                    {"obstacle", gpu.obstacle}});
  }
  const std::vector<Choice> all = choices();
  Json capabilities;
  std::string first_obstacle;
  for (const auto& [capability, obstacle] : all) {
    capabilities[capability] = {{"auto", obstacle.empty() ? "cuda" : "cpu"},
                                {"obstacle", obstacle}};
    if (first_obstacle.empty()) first_obstacle = obstacle;
  }
  const char* const otherwise = count_with(all, "") == 0 ? "cpu" : "mixed";
  return {{"cpu", {{"simd", cpu.simd}, {"threads", cpu.threads}}},
          {"cuda", gpus},
          {"auto", first_obstacle.empty() ? "cuda" : otherwise},
          {"obstacle", first_obstacle},
          {"capabilities", capabilities}};
}

void print_choice(const std::string& subject, const std::string& obstacle) {
  std::cout << subject << (obstacle.empty() ? ": cuda 0" : ": cpu, because ") << obstacle << '\n';
}

void print_devices() {
  const cellular::CpuDevice cpu = cellular::cpu_device();
  std::cout << "cpu: " << cpu.simd << ", " << cpu.threads << " thread(s)\n";
  for (const cellular::CudaDevice& gpu : cellular::cuda_devices()) {
    std::cout << "cuda " << gpu.id << ": " << gpu.name << ", sm_" << gpu.architecture << ", "
              << gpu.multiprocessors << " multiprocessors, " << (gpu.memory_bytes >> 20) << " MiB"
              << (gpu.obstacle.empty() ? "" : "; not usable: ") << gpu.obstacle << '\n';
  }
  const std::vector<Choice> all = choices();
  if (count_with(all, all[0].obstacle) == std::ssize(all)) {
    return print_choice("auto", all[0].obstacle);
  }
  for (const auto& [capability, obstacle] : all) print_choice("auto for " + capability, obstacle);
}

}  // namespace

void add_devices(CLI::App& program) {
  const auto json = std::make_shared<bool>(false);
  CLI::App& command = *program.add_subcommand(
      "devices", "List the CPU and the GPUs, and try which one auto takes for each capability");
  add_json(command, *json);
  command.callback([json] { *json ? print(json_of_devices()) : print_devices(); });
}

}  // namespace cellmat
