// What the command says on standard error.
#pragma once

#include <chrono>
#include <string>

namespace cellmat {

/// With no control characters, so that it stays on its line and cannot steer a terminal.
std::string printable(std::string text);

/// Each warning is given once. It waits for `give_warnings`, so that a refusal stays one line.
void warn(const std::string& message);
void give_warnings();

/// A bar of the frames that are done, on a terminal.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// One more frame is done. `expected` may be a guess, or 0. It also gives the warnings.
  void step(size_t expected);
  /// Leaves the bar full.
  void end();

 private:
  using Clock = std::chrono::steady_clock;
  void draw();

  size_t expected_ = 0;
  size_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_;
};

}  // namespace cellmat
