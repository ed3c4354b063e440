// The CPU's executor, and its pool of threads.
#include "runtime/host_executor.h"

#include <hwy/targets.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "cellular/error.h"

namespace cellular {
namespace {

// The threads that all objects share. A child forked after their first use has only its own.

// A worker may hold one of TBB's locks at the moment of a fork. The child would wait for that lock
// for ever, so it leaves TBB alone.
bool is_pool_lost() {
  static bool is_lost = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { is_lost = true; });
  return is_lost;
}

/// How many threads can work at once, with the caller's.
int pool_size() {
  if (is_pool_lost()) return 1;
  return static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

// No task is addressed to a worker, as static_partitioner would do it: TBB frees such a letter only
// when that worker comes to read it, and on a busy machine they pile up. Isolation keeps a thread
// that waits here from starting the application's own tasks.
/// A ParallelFor. Each task takes one thread at most, so their count limits the threads.
void run_on_pool(int count, const std::function<void(int)>& task) {
  if (is_pool_lost()) {
    for (int i = 0; i < count; ++i) task(i);
  } else {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(0, count, task, tbb::simple_partitioner()); });
  }
}

// A thread is woken only for this much work, in nanoseconds.
constexpr int64_t kWorthAThread = 8'000;
// A second one joins in far less: a pyramid's small levels are many short launches in a row.
constexpr int64_t kWorthASecondThread = 1'000;
// More shares balance the load better; fewer keep neighbouring rows in one core's cache.
constexpr int kSharesPerWorker = 8;
// A worker asks whether to stop after this much work, in nanoseconds.
constexpr int64_t kWorkPerStopCheck = 500'000;

int count_workers(const Execution& execution) {
  if (execution.threads == 0) return pool_size();
  return execution.parallel_for ? execution.threads : min(execution.threads, pool_size());
}

}  // namespace

std::vector<Simd> supported_simd() {
  std::vector<Simd> layers;
  // Every 64-bit Arm has NEON. Highway's test would ask for AES too, which a Raspberry Pi 4 lacks.
  constexpr int64_t kAlways = ~int64_t{0};
  for (const auto& [layer, target] : {std::pair{Simd::plain, kAlways},
                                      {Simd::sse4, HWY_SSE4},
                                      {Simd::avx2, HWY_AVX2},
                                      {Simd::avx512, HWY_AVX3},
                                      {Simd::neon, kAlways}}) {
    const bool is_compiled =
        std::string_view(CELLULAR_COMPILED_LAYERS).find(name_of(layer)) != std::string_view::npos;
    if (is_compiled && (hwy::SupportedTargets() & target) != 0) layers.push_back(layer);
  }
  if (!layers.empty()) return layers;
  throw BackendError(
      "this processor has none of the instruction sets that cellmat was compiled for "
      "(" CELLULAR_COMPILED_LAYERS "); build it again on this machine");
}

std::string_view name_of(Simd simd) {
#define CELLULAR_NAME_OF(layer) #layer,
  constexpr std::array kNames{CELLULAR_SIMD_LAYERS(CELLULAR_NAME_OF)};
#undef CELLULAR_NAME_OF
  return kNames.at(static_cast<int>(simd));
}

CpuDevice cpu_device() { return {name_of(supported_simd().back()), pool_size()}; }

void copy_rows(const Transfer& transfer) {
  for (int y = 0; y < transfer.rows; ++y) {
    std::memcpy(static_cast<char*>(transfer.to) + y * transfer.to_pitch,
                static_cast<const char*>(transfer.from) + y * transfer.from_pitch,
                transfer.row_bytes);
  }
}

HostExecutor::HostExecutor(const Execution& execution, Simd simd)
    : simd_(simd),
      workers_(count_workers(execution)),
      parallel_for_(execution.parallel_for),
      should_stop_(execution.should_stop) {
  if (!parallel_for_ && workers_ > 1) parallel_for_ = run_on_pool;
}

void* HostExecutor::allocate(size_t bytes) {
  void* memory = ::operator new (bytes, std::align_val_t{kAlignment});
  // Lanes that overhang a row compute on the slack, and stray denormals there would be slow.
  return std::memset(memory, 0, bytes);
}

void HostExecutor::release(void* memory) noexcept {
  ::operator delete (memory, std::align_val_t{kAlignment});
}

void HostExecutor::fill(void* memory, uint8_t value, size_t bytes) {
  std::memset(memory, value, bytes);
}

void HostExecutor::copy(const Transfer& transfer) { copy_rows(transfer); }

void HostExecutor::run(const Launch& launch) {
  const Launch::HostForm form = launch.host[static_cast<int>(simd_)];
  if (form == nullptr) throw BackendError(std::string(launch.name) + " has no CELLULAR_KERNEL");
  const size_t team_bytes = launch.scratch_bytes + launch.arena_bytes;
  auto* const memory = team_memory_.reserve<char>(team_bytes * workers_);
  share_out(launch.units(), launch.unit_cost, [&](int worker, int64_t begin, int64_t end) {
    char* const scratch = memory + worker * team_bytes;
    form({launch.kernel, launch.grid, begin, end, scratch, scratch + launch.scratch_bytes});
  });
}

void HostExecutor::share_out_erased(int64_t units, int64_t unit_cost,
                                    const std::function<void(int, int64_t, int64_t)>& work) {
  const int64_t cost = units * unit_cost;
  const int64_t worthwhile = max(cost / kWorthAThread, cost >= kWorthASecondThread ? 2 : 1);
  const auto workers = static_cast<int>(min(min(units, worthwhile), workers_));
  int64_t share = workers <= 1 ? units : ceil_div(units, int64_t{workers} * kSharesPerWorker);
  if (should_stop_) share = min(share, ceil_div(kWorkPerStopCheck, unit_cost));

  std::atomic<bool> is_stopped{false};
  std::atomic<int64_t> next{0};
  const auto take_shares = [&](int worker) {
    for (int64_t begin = 0; (begin = next.fetch_add(share, std::memory_order_relaxed)) < units;) {
      if (is_stopped || (should_stop_ && should_stop_())) return is_stopped.store(true);
      work(worker, begin, min(begin + share, units));
    }
  };
  workers <= 1 ? take_shares(0) : parallel_for_(workers, std::cref(take_shares));
  if (is_stopped) stop();
}

}  // namespace cellular
