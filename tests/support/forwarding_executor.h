#pragma once

#include "runtime/executor.h"

namespace cellular::testing {

/// Passes everything on. A subclass overrides what it wants to watch.
class ForwardingExecutor : public Executor {
 public:
  explicit ForwardingExecutor(std::shared_ptr<Executor> inner) : inner_(std::move(inner)) {}

  Backend backend() const override { return inner_->backend(); }
  Memory memory() const override { return inner_->memory(); }
  void* allocate(size_t bytes) override { return inner_->allocate(bytes); }
  void release(void* memory) noexcept override { inner_->release(memory); }
  void fill(void* memory, uint8_t value, size_t bytes) override {
    inner_->fill(memory, value, bytes);
  }
  void copy(const Transfer& transfer) override { inner_->copy(transfer); }
  void upload(const Transfer& transfer) override { inner_->upload(transfer); }
  bool runs_sequences(size_t bytes) const override { return inner_->runs_sequences(bytes); }
  bool can_reach(const void* memory) const override { return inner_->can_reach(memory); }
  void begin() override { inner_->begin(); }
  void finish() override { inner_->finish(); }
  void abandon() noexcept override { inner_->abandon(); }
  void run(const Launch& launch) override { inner_->run(launch); }

 private:
  std::shared_ptr<Executor> inner_;
};

}  // namespace cellular::testing
