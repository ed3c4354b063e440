#include "cuda/profiler.h"

#include <cmath>
#include <iomanip>
#include <numeric>

#include "runtime/cuda/status.h"
#include "support/kernel_name.h"

namespace cellular::testing {
namespace {

using Event = cuda::Owned<cudaEvent_t>;

void require_success(cudaError_t status) { cuda::check(status, "time a kernel"); }

Event make_event() {
  cudaEvent_t event = nullptr;
  require_success(cudaEventCreateWithFlags(&event, cudaEventDefault));
  return Event(event);
}

}  // namespace

void Profiler::run(const Launch& launch) {
  const cuda::InContext scope(stream_.context());
  auto* const stream = stream_.handle();
  const Event start = make_event();
  const Event end = make_event();
  require_success(cudaEventRecord(start.get(), stream));
  ForwardingExecutor::run(launch);
  require_success(cudaEventRecord(end.get(), stream));
  require_success(cudaEventSynchronize(end.get()));
  float milliseconds = 0;
  require_success(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
  microseconds_[kernel_name(launch)].push_back(static_cast<int>(std::lround(1000 * milliseconds)));
}

std::string Profiler::report() const {
  constexpr size_t kShown = 10;
  std::string lines;
  for (const auto& [name, times] : microseconds_) {
    lines += text("  ", std::left, std::setw(42), name, std::right, std::setw(3), times.size(),
                  " x", std::setw(6), std::accumulate(times.begin(), times.end(), 0), "  :");
    for (size_t i = times.size() - min(times.size(), kShown); i < times.size(); ++i)
      lines += text(' ', times[i]);
    lines += '\n';
  }
  return lines;
}

}  // namespace cellular::testing
