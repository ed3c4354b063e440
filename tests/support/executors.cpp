#include "support/executors.h"

#include <algorithm>
#include <array>
#include <random>
#include <thread>

#include "checked/checked_executor.h"
#include "runtime/host_executor.h"

namespace cellular::testing {
namespace {

// Real threads, however few cores there are.
void thread_per_task(int count, const std::function<void(int)>& task) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(std::cref(task), i);
}

// The checked executor has one width for all strips. A kernel that relies on another's width, and
// so reads what nobody wrote, shows only on the SIMD layers, and only if their memory is poisoned.
class PoisonedExecutor final : public HostExecutor {
 public:
  explicit PoisonedExecutor(Simd simd) : HostExecutor({.threads = 1}, simd) {}

  void* allocate(size_t bytes) override {
    auto* const memory = static_cast<uint8_t*>(HostExecutor::allocate(bytes));
    std::generate_n(memory, bytes, [this] { return static_cast<uint8_t>(random_()); });
    return memory;
  }

 private:
  std::minstd_rand random_;
};

}  // namespace

std::shared_ptr<Executor> host_executor() {
  return std::make_shared<HostExecutor>(Execution{.threads = 1});
}

std::vector<NamedExecutor> every_lane_layer() {
  std::vector<NamedExecutor> all;
  for (const Simd simd : supported_simd()) {
    all.push_back({std::string(name_of(simd)), std::make_shared<PoisonedExecutor>(simd)});
  }
  all.push_back({"checked", std::make_shared<CheckedExecutor>()});
  return all;
}

std::vector<NamedExecutor> every_executor() {
  std::vector<NamedExecutor> all = every_lane_layer();
  all.push_back({"2 threads", std::make_shared<HostExecutor>(Execution{.threads = 2})});
  all.push_back({"7 threads", std::make_shared<HostExecutor>(
                                  Execution{.threads = 7, .parallel_for = thread_per_task})});
  return all;
}

}  // namespace cellular::testing
