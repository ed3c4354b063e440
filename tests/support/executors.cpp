#include "support/executors.h"

#include <array>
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

}  // namespace

std::shared_ptr<Executor> host_executor() {
  return std::make_shared<HostExecutor>(Execution{.threads = 1});
}

std::vector<NamedExecutor> every_lane_layer() {
  constexpr std::array<const char*, kSimdCount> kNames{"plain", "sse4", "avx2", "avx512"};
  std::vector<NamedExecutor> all;
  for (const Simd simd : supported_simd()) {
    all.push_back({kNames.at(static_cast<int>(simd)),
                   std::make_shared<HostExecutor>(Execution{.threads = 1}, simd)});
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
