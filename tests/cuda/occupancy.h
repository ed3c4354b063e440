#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <regex>

#include "support/kernel_name.h"

namespace cellular::testing {

namespace h100 {
inline constexpr int kMultiprocessors = 132;
// What each of them has.
inline constexpr int kWarps = 64;
inline constexpr int kBlocks = 32;
inline constexpr int kRegisters = 65536;
inline constexpr size_t kSharedBytes = 228 << 10;
inline constexpr size_t kReservedBytes = 1 << 10;  ///< Of shared memory, for each block.
}  // namespace h100

/// The share of an H100's places for warps that a kernel can fill, if it has blocks enough.
inline double occupancy_of(const CudaKernel& kernel, int registers) {
  const int warps = kernel.threads.height;
  const auto by_memory =
      static_cast<int>(h100::kSharedBytes / (kernel.shared_bytes + h100::kReservedBytes));
  const int by_registers = h100::kRegisters / (round_up(registers, 8) * kLanes * warps);
  const int blocks = min(min(by_memory, by_registers), min(h100::kBlocks, h100::kWarps / warps));
  return 1.0 * blocks * warps / h100::kWarps;
}

/// The registers of each kernel, from the reports that ptxas has left in a build. Those for an H100
/// are taken if it has them.
class RegisterCounts {
 public:
  explicit RegisterCounts(const std::filesystem::path& folder) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (file.path().extension() == ".ptxas") read(file.path());
    }
  }

  int of(const Launch& launch, const CudaKernel& kernel) const {
    return counts_.at(key(kernel_name(launch), kernel.shared_bytes > 0));
  }

 private:
  static std::string key(std::string name, bool has_shared_memory) {
    std::erase(name, ' ');
    return name + (has_shared_memory ? "+" : "");
  }

  void read(const std::filesystem::path& path) {
    static const std::regex entry("entry function '(.*)' for '(.*)'");
    static const std::regex argument(R"(warp::(\w+)<(.*?)(, (true|false))?>\()");
    static const std::regex used(R"(Used (\d+) registers)");
    std::ifstream report(path);
    std::string kernel;
    bool is_h100 = false;
    std::smatch found;
    for (std::string line; std::getline(report, line);) {
      if (std::regex_search(line, found, entry)) {
        is_h100 = found[2] == "sm_90";
        const std::string function = demangled(found.str(1).c_str());
        std::regex_search(function, found, argument);
        kernel = key(found[2], found[4] == "true" || found[1] == "steps");
      } else if (std::regex_search(line, found, used) && (is_h100 || !counts_.contains(kernel))) {
        counts_[kernel] = std::stoi(found[1]);
      }
    }
  }

  std::map<std::string, int> counts_;
};

}  // namespace cellular::testing
