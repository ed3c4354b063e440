#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <stdexcept>

#include "checked/access_tracker.h"
#include "runtime/executor.h"

namespace cellular::testing {

/// What a kernel did that would go wrong on a GPU.
class KernelFault : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// An executor that is as strict as a GPU, and runs on the CPU:
///  - new memory and every team's scratch hold random bytes, and spare memory has a random size;
///  - groups, and the members of a phase, run in a random order;
///  - its memory is "device" memory: the host crashes if it touches it outside a launch;
///  - a kernel's loads and stores throw KernelFault if they race, are misaligned, or leave the
///    memory that was allocated.
class CheckedExecutor final : public Executor {
 public:
  explicit CheckedExecutor(std::uint32_t seed = 1);
  ~CheckedExecutor() override;

  Backend backend() const override { return Backend::cpu; }
  Memory memory() const override { return Memory::device; }
  void* allocate(size_t bytes) override;
  void release(void* memory) noexcept override;
  void fill(void* memory, uint8_t value, size_t bytes) override;
  void copy(const Transfer& transfer) override;
  using Executor::copy;

  // For the hooks.
  void begin_scope(check_hooks::Scope scope) { tracker_.begin(scope); }
  void access(const void* address, size_t bytes, AccessTracker::Kind kind, int lane);
  int shuffling_step(int count);

 private:
  class Unlocked;

  void run(const Launch& launch) override;
  void poison(char* memory, size_t bytes);
  [[noreturn]] void fail(const char* fault) const;

  std::mt19937_64 random_;
  char* memory_;
  AccessTracker::History* histories_;  // One for each byte of memory_.
  bool* allocated_;                    // The same.
  size_t used_ = 0;
  std::map<void*, size_t> blocks_;
  AccessTracker tracker_;
  const Launch* launch_ = nullptr;
};

}  // namespace cellular::testing
