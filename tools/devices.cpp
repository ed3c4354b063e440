#include <memory>

#include "json.h"
#include "options.h"

namespace cellmat {
namespace {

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
  const std::string obstacle = cellular::why_no_cuda();
  return {{"cpu", {{"simd", cpu.simd}, {"threads", cpu.threads}}},
          {"cuda", gpus},
          {"auto", obstacle.empty() ? "cuda" : "cpu"},
          {"obstacle", obstacle}};
}

void print_devices() {
  const cellular::CpuDevice cpu = cellular::cpu_device();
  std::cout << "cpu: " << cpu.simd << ", " << cpu.threads << " thread(s)\n";
  for (const cellular::CudaDevice& gpu : cellular::cuda_devices()) {
    std::cout << "cuda " << gpu.id << ": " << gpu.name << ", sm_" << gpu.architecture << ", "
              << gpu.multiprocessors << " multiprocessors, " << (gpu.memory_bytes >> 20) << " MiB"
              << (gpu.obstacle.empty() ? "" : "; not usable: ") << gpu.obstacle << '\n';
  }
  const std::string obstacle = cellular::why_no_cuda();
  std::cout << "auto: " << (obstacle.empty() ? "cuda 0" : "cpu, because ") << obstacle << '\n';
}

}  // namespace

void add_devices(CLI::App& program) {
  const auto json = std::make_shared<bool>(false);
  CLI::App& command =
      *program.add_subcommand("devices", "List the CPU and the GPUs, and which one auto takes");
  add_json(command, *json);
  command.callback([json] { *json ? print(json_of_devices()) : print_devices(); });
}

}  // namespace cellmat
