#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "runtime/arguments.h"
#include "runtime/executor.h"

namespace cellular {

/// Tells the caller what training is doing. The callback may be empty, and may throw.
class Progress {
 public:
  Progress() = default;
  Progress(std::function<void(const std::string&)> callback, std::string prefix,
           std::function<bool()> should_stop = nullptr)
      : callback_(std::move(callback)),
        prefix_(std::move(prefix)),
        should_stop_(std::move(should_stop)) {}

  template <class... Parts>
  void step(const Parts&... parts) {
    last_ = Clock::now();
    if (callback_) callback_(text(prefix_, parts...));
  }

  /// Within a step: it is said only if nothing has been for a while.
  template <class... Parts>
  void update(const Parts&... parts) {
    stop_if(should_stop_);
    if (Clock::now() - last_ >= kQuiet) step(parts...);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kQuiet{2};

  std::function<void(const std::string&)> callback_;
  std::string prefix_;
  std::function<bool()> should_stop_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace cellular
