// The CPU's executor, and its pool of threads.
#include "runtime/host_executor.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "runtime/arguments.h"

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

// Highway's own test would miss AVX-512 in version 0.16, and NEON on a Raspberry Pi 4.
bool can_run(Simd layer) {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                        __builtin_cpu_supports("fma");
  if (layer == Simd::sse4) return __builtin_cpu_supports("sse4.2");
  if (layer == Simd::avx2) return has_avx2;
  if (layer == Simd::avx512) {
    return has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
  }
#endif
  return layer == Simd::plain || layer == Simd::neon;
}

}  // namespace

std::vector<Simd> supported_simd() {
  const char* const variable = std::getenv("CELLMAT_SIMD");
  const std::string_view wanted = variable != nullptr ? variable : "";
  std::vector<Simd> layers;
  for (int i = 0; i < static_cast<int>(Simd::count); ++i) {
    const std::string_view name = name_of(Simd{i});
    if (std::string_view(CELLULAR_COMPILED_LAYERS).find(name) == name.npos || !can_run(Simd{i}))
      continue;
    layers.push_back(Simd{i});
    if (name == wanted) return layers;
  }
  if (layers.empty()) {
    throw BackendError("cellmat was compiled only for " CELLULAR_COMPILED_LAYERS
                       ", which this processor lacks; build it again on this machine");
  }
  if (wanted.empty()) return layers;
  std::vector<std::string_view> names(layers.size());
  std::ranges::transform(layers, names.begin(), [](Simd layer) { return name_of(layer); });
  reject("CELLMAT_SIMD is '", wanted, "'; with this build and processor it must be one of ",
         listed(names));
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
