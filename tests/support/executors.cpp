#include "support/executors.h"

#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include "checked/checked_executor.h"
#include "runtime/host_executor.h"

namespace cellular::testing {
namespace {

void thread_per_task(int count, const std::function<void(int)>& task) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(std::cref(task), i);
}

// The checked executor has one width for all strips. A kernel that relies on another's width, and
// so reads what nobody wrote, shows only on the SIMD layers, and only if their memory is poisoned.
class PoisonedExecutor final : public HostExecutor {
 public:
  PoisonedExecutor(Simd simd, unsigned seed) : HostExecutor({.threads = 1}, simd), random_(seed) {}

  void* allocate(size_t bytes) override {
    auto* const memory = static_cast<uint8_t*>(HostExecutor::allocate(bytes));
    // A period that is prime lines up with no row.
    constexpr size_t kPeriod = 1021;
    std::generate_n(memory, min(bytes, kPeriod),
                    [this] { return static_cast<uint8_t>(random_()); });
    for (size_t at = kPeriod; at < bytes; at += kPeriod) {
      std::copy_n(memory, min(kPeriod, bytes - at), memory + at);
    }
    return memory;
  }

 private:
  std::minstd_rand random_;
};

}  // namespace

std::shared_ptr<Executor> host_executor() {
  return std::make_shared<HostExecutor>(Execution{.threads = 1});
}

std::shared_ptr<Executor> executor_on_threads(int count) {
  return std::make_shared<HostExecutor>(
      Execution{.threads = count, .parallel_for = thread_per_task});
}

std::shared_ptr<Executor> poisoned_executor(Simd simd, unsigned seed) {
  return std::make_shared<PoisonedExecutor>(simd, seed);
}

std::vector<NamedExecutor> every_lane_layer() {
  std::vector<NamedExecutor> all;
  for (const Simd simd : supported_simd()) {
    all.push_back({std::string(name_of(simd)), poisoned_executor(simd)});
  }
  all.push_back({"checked", std::make_shared<CheckedExecutor>()});
  return all;
}

std::vector<NamedExecutor> every_executor() {
  std::vector<NamedExecutor> all = every_lane_layer();
  all.push_back({"2 threads", std::make_shared<HostExecutor>(Execution{.threads = 2})});
  all.push_back({"7 threads", executor_on_threads(7)});
  return all;
}

}  // namespace cellular::testing
