#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/executor.h"

namespace cellular::testing {

/// Passes everything on to a CUDA executor, and times each launch on its own between two events.
/// That adds a few microseconds to each.
class Profiler final : public Executor {
 public:
  /// `stream` is the one that `cuda` was given.
  Profiler(std::shared_ptr<Executor> cuda, void* stream)
      : cuda_(std::move(cuda)), stream_(stream) {}

  Backend backend() const override { return cuda_->backend(); }
  Memory memory() const override { return cuda_->memory(); }
  void* allocate(size_t bytes) override { return cuda_->allocate(bytes); }
  void release(void* memory) noexcept override { cuda_->release(memory); }
  void fill(void* memory, uint8_t value, size_t bytes) override {
    cuda_->fill(memory, value, bytes);
  }
  void copy(const Transfer& transfer) override { cuda_->copy(transfer); }
  void finish() override { cuda_->finish(); }
  void run(const Launch& launch) override;

  void clear() { microseconds_.clear(); }
  /// A line for each kernel: its launches, their sum, and the last few.
  std::string report() const;

 private:
  std::shared_ptr<Executor> cuda_;
  void* stream_;
  std::map<std::string, std::vector<int>> microseconds_;
};

}  // namespace cellular::testing
