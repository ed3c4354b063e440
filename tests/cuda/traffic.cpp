// cellmat-cuda-traffic: what each workload asks of a GPU, counted on the CPU. It runs the checked
// form of the kernels, with hooks that count where the checked executor's would check.
#include <sys/mman.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>

#include "cuda/geometry.h"
#include "cuda/workloads.h"
#include "runtime/check_hooks.h"
#include "runtime/host_executor.h"
#include "support/kernel_name.h"

namespace cellular::testing {
namespace {

// An H100's.
constexpr size_t kSectorBytes = 32;
constexpr size_t kSharedBytes = 227 << 10;
constexpr double kBytesInAMillisecond = 3.35e9;
// From the end of one kernel of a graph to the start of the next.
constexpr double kMillisecondsForALaunch = 0.001;

struct Traffic {
  int launches = 0;
  int64_t bytes = 0;
  int64_t most_warps = 0;
};

// Counts each sector once for each launch that reads it, and once for each that writes it. A team's
// arena counts once for each team, and its scratch is not in device memory.
class TrafficCounter final : public HostExecutor {
 public:
  TrafficCounter() : HostExecutor({.threads = 1}) { current = this; }
  ~TrafficCounter() override {
    munmap(memory_, kCapacity);
    munmap(stamps_, kCapacity / kSectorBytes * sizeof(Stamps));
  }

  Backend backend() const override { return Backend::cuda; }
  Memory memory() const override { return Memory::device; }
  void* allocate(size_t bytes) override {
    if (used_ + bytes > kCapacity) throw std::bad_alloc();
    return memory_ + std::exchange(used_, round_up(used_ + bytes, kAlignment));
  }
  void release(void* /*memory*/) noexcept override {}

  void touch(const void* address, size_t bytes, bool writes) {
    const size_t first = static_cast<const char*>(address) - memory_;
    if (first >= used_) return;
    const uint32_t now = first - arena_start_ < kArenaBytes ? team_ : launch_;
    for (size_t sector = first / kSectorBytes; sector * kSectorBytes < first + bytes; ++sector) {
      if (std::exchange(stamps_[sector][writes ? 1 : 0], now) != now) bytes_ += kSectorBytes;
    }
  }

  std::map<std::string, Traffic> kernels;
  static inline TrafficCounter* current = nullptr;

 private:
  using Stamps = std::array<uint32_t, 2>;  // The last launch or team to read, and to write.
  static constexpr size_t kCapacity = size_t{4} << 30;
  static constexpr size_t kArenaBytes = 1 << 20;

  static void* reserve(size_t bytes) {
    return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
  }

  void run(const Launch& launch) override {
    std::vector<Array<Stamps, 8>> scratch(launch.scratch_bytes / sizeof(scratch[0]) + 1);
    ++launch_;
    bytes_ = 0;
    for (int64_t unit = 0; unit < launch.units(); ++unit) {
      ++team_;
      launch.checked(
          {launch.kernel, launch.grid, unit, unit + 1, scratch.data(), memory_ + arena_start_});
    }
    const CudaKernel kernel = cuda_kernel_of(launch, kSharedBytes);
    const auto volume = [](Grid grid) { return int64_t{grid.width} * grid.height * grid.layers; };
    Traffic& traffic = kernels[kernel_name(launch)];
    ++traffic.launches;
    traffic.bytes += bytes_;
    traffic.most_warps =
        max(traffic.most_warps, volume(kernel.blocks) * volume(kernel.threads) / kLanes);
  }

  char* memory_ = static_cast<char*>(reserve(kCapacity));
  Stamps* stamps_ = static_cast<Stamps*>(reserve(kCapacity / kSectorBytes * sizeof(Stamps)));
  size_t arena_start_ = 0;
  size_t used_ = kArenaBytes;
  uint32_t launch_ = 0;
  uint32_t team_ = 0;
  int64_t bytes_ = 0;
};

void report(const Scenario& workload, Size size, bool lists_kernels) {
  const auto counter = std::make_shared<TrafficCounter>();
  Rig rig(counter);
  const Scenario::Step step = workload.prepare(rig, size);
  step();
  counter->kernels.clear();
  step();

  Traffic total;
  for (const auto& [name, traffic] : counter->kernels) {
    total.launches += traffic.launches;
    total.bytes += traffic.bytes;
  }
  const auto bytes = static_cast<double>(total.bytes);
  std::printf("%-44s %8d %9.3f %9.3f\n", workload.name.c_str(), total.launches, bytes / 1e6,
              total.launches * kMillisecondsForALaunch + bytes / kBytesInAMillisecond);
  for (const auto& [name, traffic] : counter->kernels) {
    if (!lists_kernels) break;
    std::printf("  %-42.42s %8d %9.3f %9s up to %s warps\n", name.c_str(), traffic.launches,
                static_cast<double>(traffic.bytes) / 1e6, "", text(traffic.most_warps).c_str());
  }
  std::fflush(stdout);
}

}  // namespace
}  // namespace cellular::testing

namespace cellular::check_hooks {

using testing::TrafficCounter;

void begin(Scope /*scope*/) {}
void read(const void* address, size_t bytes, int /*lane*/) {
  TrafficCounter::current->touch(address, bytes, false);
}
void write(const void* address, size_t bytes, int /*lane*/) {
  TrafficCounter::current->touch(address, bytes, true);
}
void atomic(const void* address, size_t bytes) {
  read(address, bytes, kEveryLane);
  write(address, bytes, kEveryLane);
}
int shuffling_step(int /*count*/) { return 1; }

}  // namespace cellular::check_hooks

int main(int argc, char** argv) try {
  cellular::Size size{1920, 1080};
  std::string only;
  bool lists_kernels = false;
  CLI::App app("Counts the launches and the bytes of each workload. It needs no GPU.");
  app.add_option("--width", size.width);
  app.add_option("--height", size.height);
  app.add_option("--only", only, "Only the workloads whose names contain this");
  app.add_flag("--kernels", lists_kernels, "Also list each kernel");
  CLI11_PARSE(app, argc, argv);

  std::printf("%-44s %8s %9s %9s\n", "", "launches", "MB", "floor, ms");
  for (const auto& workload : cellular::testing::workloads()) {
    if (workload.name.find(only) == std::string::npos) continue;
    cellular::testing::report(workload, size, lists_kernels);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cellmat-cuda-traffic: %s\n", error.what());
  return 1;
}
