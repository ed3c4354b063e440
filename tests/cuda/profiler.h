#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cuda/device.h"
#include "support/forwarding_executor.h"

namespace cellular::testing {

/// A CUDA executor that times each launch on its own, between two events. That adds a few
/// microseconds to each.
class Profiler final : public ForwardingExecutor {
 public:
  explicit Profiler(const CallersStream& stream)
      : ForwardingExecutor(make_executor(stream.execution())), stream_(stream) {}

  void begin() override {}  // No launch is held back.
  void run(const Launch& launch) override;

  void clear() { microseconds_.clear(); }
  /// A line for each kernel: its launches, their sum, and the last few.
  std::string report() const;

 private:
  const CallersStream& stream_;
  std::map<std::string, std::vector<int>> microseconds_;
};

}  // namespace cellular::testing
