// It needs only the core, so that devices_main.cpp can go to a machine that has nothing else.
#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "cellular/denoiser.h"
#include "cellular/gpu_check.h"
#include "cellular/interpolation.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "commands/commands.h"
#include "report/json.h"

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

struct DevicesRequest {
  explicit DevicesRequest(CLI::App& command) {
    CLI::Option* const check = command.add_flag(
        "--check", checks, "Compare every capability on a GPU with the CPU, and time both");
    command.add_option("--cuda-device-id", device, "The GPU to check")
        ->needs(check)
        ->capture_default_str();
    command.add_option("--size", size, "The frames to check with")
        ->delimiter('x')
        ->type_name("WxH")
        ->default_str("1920x1080")
        ->needs(check);
    command.add_flag("--json", json, "Print the results as JSON");
  }

  bool checks = false;
  bool json = false;
  int device = 0;
  std::array<int, 2> size{1920, 1080};
};

void check_device(const DevicesRequest& request) {
  const auto [width, height] = request.size;
  Json rows = Json::array();
  std::string failed;
  const auto report = [&, width = width, height = height](const cellular::GpuCheck& each) {
    if (!request.json && rows.empty()) {
      std::printf(
          "GPU %d, %s, against the CPU (%s, %d thread(s)), on grey frames of %dx%d.\n"
          "Times are in milliseconds, and include the copies to and from the GPU.\n\n%-14s %9s "
          "%9s\n",
          request.device, cellular::cuda_devices().at(request.device).name.c_str(),
          std::string(cellular::cpu_device().simd).c_str(), cellular::cpu_device().threads, width,
          height, "", "CPU", "GPU");
    }
    if (!request.json) {
      std::printf("%-14s %9.2f %9.2f  %s%s\n", each.capability.c_str(), each.cpu_milliseconds,
                  each.gpu_milliseconds,
                  each.fault.empty() ? "the same bits" : "FAILED: ", each.fault.c_str());
      std::fflush(stdout);
    }
    rows.push_back({{"capability", each.capability},
                    {"fault", each.fault},
                    {"cpu_ms", each.cpu_milliseconds},
                    {"gpu_ms", each.gpu_milliseconds}});
    if (!each.fault.empty()) failed += (failed.empty() ? "" : ", ") + each.capability;
  };
  cellular::check_gpu({.cuda_device = request.device}, width, height, report);
  if (request.json)
    print(Json{{"device", request.device}, {"width", width}, {"height", height}, {"checks", rows}});
  if (!failed.empty()) throw std::runtime_error("the GPU failed the check of " + failed);
}

void run_devices(const DevicesRequest& request) {
  if (request.checks) return check_device(request);
  request.json ? print(json_of_devices()) : print_devices();
}

}  // namespace

void add_devices(CLI::App& program) {
  add_command<DevicesRequest>(
      program, "devices",
      "List the CPU and the GPUs, and try which one auto takes for each capability", run_devices);
}

}  // namespace cellmat
