// cellmat-cuda-traffic: what each workload asks of a GPU, counted on the CPU. It runs the checked
// form of the kernels, with hooks that count where the checked executor's would check.
#include <sys/mman.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>

#include "cuda/geometry.h"
#include "cuda/occupancy.h"
#include "cuda/warp_meter.h"
#include "cuda/workloads.h"
#include "runtime/check_hooks.h"
#include "runtime/host_executor.h"

namespace cellular::testing {
namespace {

constexpr size_t kSectorBytes = 32;

struct Traffic {
  int launches = 0;
  int waits = 0;  ///< Runs of copies to the host.
  int64_t bytes = 0;
  int registers = 0;  ///< The most.
  // In WarpMeter's time.
  double working = 0;
  double resident = 0;
  double occupied = 0;  ///< `resident`, times the occupancy.
  // Of the threads of strips, from device memory.
  int64_t loads = 0;
  int64_t loaded_bytes = 0;

  void operator+=(const Traffic& other) {
    launches += other.launches;
    waits += other.waits;
    bytes += other.bytes;
    registers = max(registers, other.registers);
    working += other.working;
    resident += other.resident;
    occupied += other.occupied;
    loads += other.loads;
    loaded_bytes += other.loaded_bytes;
  }

  static void print_heading() {
    std::printf("%-32s %8s %5s %9s %9s %9s %8s %10s\n", "", "launches", "waits", "MB", "registers",
                "occupancy", "at work", "bytes/load");
  }

  void print(const std::string& name) const {
    std::printf("%-32.32s %8d %5d %9.3f %9d %8.0f%% %7.0f%%", name.c_str(), launches, waits,
                static_cast<double>(bytes) / 1e6, registers, 100 * occupied / max(resident, 1e-9),
                100 * working / max(resident, 1e-9));
    if (loads > 0)
      std::printf(" %10.1f", static_cast<double>(loaded_bytes) / static_cast<double>(loads));
    std::printf("\n");
  }
};

// Counts each sector once for each launch that reads it, and once for each that writes it. A team's
// arena counts once for each team, and its scratch is not in device memory.
class TrafficCounter final : public HostExecutor {
 public:
  explicit TrafficCounter(const RegisterCounts& registers)
      : HostExecutor({.threads = 1}), registers_(registers) {
    current = this;
  }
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
  bool runs_sequences(size_t /*shared_bytes*/) const override { return true; }
  void release(void* /*memory*/) noexcept override {}

  void copy(const Transfer& transfer) override {
    if (!holds(transfer.to) && std::exchange(is_busy_, false)) {
      ++kernels[last_kernel_].waits;
    }
    HostExecutor::copy(transfer);
  }

  void touch(const void* address, size_t bytes, bool writes, int lane) {
    meter.access(lane);
    if (!holds(address)) return;
    const size_t first = static_cast<const char*>(address) - memory_;
    if (has_strips_ && !writes) {
      ++traffic_.loads;
      traffic_.loaded_bytes += static_cast<int64_t>(bytes);
    }
    const uint32_t now = first < kArenaBytes ? team_ : launch_;
    for (size_t sector = first / kSectorBytes; sector * kSectorBytes < first + bytes; ++sector) {
      if (std::exchange(stamps_[sector][writes ? 1 : 0], now) != now)
        traffic_.bytes += kSectorBytes;
    }
  }

  WarpMeter meter;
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

  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_) < used_;
  }

  void run(const Launch& launch) override {
    if (sequence_warps_ > 0) return count(launch, sequence_warps_);
    const CudaKernel kernel =
        cuda_kernel_of(launch, h100::kSharedBytes - h100::kReservedBytes, h100::kMultiprocessors);
    traffic_ = {.launches = 1, .registers = registers_.of(launch, kernel)};
    if (launch.replay != nullptr) {
      sequence_warps_ = kernel.threads.height;
      launch.replay(launch.kernel, *this);
      sequence_warps_ = 0;
    } else {
      count(launch, kernel.threads.height, kernel.layout.spare_bytes);
    }
    traffic_.occupied = traffic_.resident * occupancy_of(kernel, traffic_.registers);
    static const std::regex scopes("cellular::");
    last_kernel_ = std::regex_replace(kernel_name(launch), scopes, "");
    kernels[last_kernel_] += traffic_;
  }

  void count(const Launch& launch, int warps, int spare_bytes = 0) {
    std::vector<Array<Stamps, 8>> scratch(
        (launch.scratch_bytes + spare_bytes) / sizeof(scratch[0]) + 1);
    meter = WarpMeter(launch.scratch_bytes > 0 ? warps : 0);
    has_strips_ = launch.has_strips;
    is_busy_ = true;
    ++launch_;
    for (int64_t unit = 0; unit < launch.units(); ++unit) {
      ++team_;
      launch.checked(
          {launch.kernel, launch.grid, unit, unit + 1, scratch.data(), memory_, spare_bytes});
    }
    traffic_.working += meter.working();
    traffic_.resident += meter.resident();
  }

  const RegisterCounts& registers_;
  char* memory_ = static_cast<char*>(reserve(kCapacity));
  Stamps* stamps_ = static_cast<Stamps*>(reserve(kCapacity / kSectorBytes * sizeof(Stamps)));
  size_t used_ = kArenaBytes;  // The arena comes first.
  uint32_t launch_ = 0;
  uint32_t team_ = 0;
  Traffic traffic_;
  int sequence_warps_ = 0;  // Of a block, during the steps of a Sequence.
  bool has_strips_ = false;
  bool is_busy_ = false;
  std::string last_kernel_;
};

void report(const Scenario& workload, Size size, const RegisterCounts& registers,
            bool lists_kernels) {
  const auto counter = std::make_shared<TrafficCounter>(registers);
  Rig rig(counter);
  const Scenario::Step step = workload.prepare(rig, size);
  step();
  counter->kernels.clear();
  step();

  Traffic total;
  for (const auto& [name, traffic] : counter->kernels) total += traffic;
  total.print(workload.name);
  for (const auto& [name, traffic] : counter->kernels) {
    if (lists_kernels) traffic.print("  " + name);
  }
  std::fflush(stdout);
}

}  // namespace
}  // namespace cellular::testing

namespace cellular::check_hooks {

using testing::TrafficCounter;

void begin(Scope scope) { TrafficCounter::current->meter.begin(scope); }
void read(const void* address, size_t bytes, int lane) {
  TrafficCounter::current->touch(address, bytes, false, lane);
}
void write(const void* address, size_t bytes, int lane) {
  TrafficCounter::current->touch(address, bytes, true, lane);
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
  CLI::App app("Counts what each workload asks of a GPU. It needs no GPU.");
  app.add_option("--width", size.width);
  app.add_option("--height", size.height);
  app.add_option("--only", only, "Only the workloads whose names contain this");
  app.add_flag("--kernels", lists_kernels, "Also list each kernel");
  CLI11_PARSE(app, argc, argv);

  const cellular::testing::RegisterCounts registers(PTXAS_REPORTS);
  cellular::testing::Traffic::print_heading();
  for (const auto& workload : cellular::testing::workloads()) {
    if (workload.name.find(only) == std::string::npos) continue;
    cellular::testing::report(workload, size, registers, lists_kernels);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cellmat-cuda-traffic: %s\n", error.what());
  return 1;
}
