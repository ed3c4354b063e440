#include "cuda/profiler.h"

#include <cmath>
#include <iomanip>
#include <numeric>

#include "cuda/device.h"
#include "support/kernel_name.h"

namespace cellular::testing {
namespace {

using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  require_success(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

}  // namespace

void Profiler::run(const Launch& launch) {
  auto* const stream = static_cast<cudaStream_t>(stream_);
  const Event start = make_event();
  const Event end = make_event();
  require_success(cudaEventRecord(start.get(), stream));
  cuda_->run(launch);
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
