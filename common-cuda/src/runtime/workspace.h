// Scratch memory that only grows, so that a steady stream of frames allocates nothing.
#pragma once

#include <deque>
#include <utility>

#include "runtime/executor.h"
#include "runtime/plane.h"

namespace cellular {

/// One block of an executor's memory. It must not outlive the executor.
class Buffer {
 public:
  explicit Buffer(Executor& executor) : executor_(executor) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ~Buffer() {
    if (memory_ != nullptr) executor_.release(memory_);
  }

  /// Room for `count` elements. The contents are kept unless the block has to grow.
  template <class T>
  T* reserve(size_t count) {
    return static_cast<T*>(reserve_bytes(count * sizeof(T)));
  }

 private:
  void* reserve_bytes(size_t bytes) {
    if (bytes > capacity_) {
      capacity_ = 0;
      if (memory_ != nullptr) executor_.release(std::exchange(memory_, nullptr));
      memory_ = executor_.allocate(bytes);
      capacity_ = bytes;
    }
    return memory_;
  }

  Executor& executor_;
  void* memory_ = nullptr;
  size_t capacity_ = 0;
};

/// Hands out arrays and planes. After `rewind`, the nth request reuses the nth request's block, so
/// the same requests in the same order get the same memory with its contents.
class Workspace {
 public:
  /// A smaller `margin` lets the slack of a plane's rows overlap the rows around them, which saves
  /// most of the memory of a narrow one. No kernel may then store farther beside a row than that,
  /// or load beyond a row of a plane that it writes.
  explicit Workspace(Executor& executor, int margin = kSlack)
      : executor_(executor), margin_(margin) {}

  Executor& executor() const { return executor_; }

  void rewind() { used_ = 0; }

  template <class T>
  T* array(size_t count) {
    return next_buffer().reserve<T>(count);
  }

  /// An array with `byte` in every byte.
  template <class T>
  T* filled(size_t count, uint8_t byte = 0) {
    T* const values = array<T>(count);
    executor_.fill(values, byte, count * sizeof(T));
    return values;
  }

  /// A copy of a vector or an array of the host's.
  template <class Values>
  auto* upload(const Values& values) {
    auto* const copy = array<typename Values::value_type>(values.size());
    executor_.copy(copy, values.data(), values.size());
    return copy;
  }

  /// Rows start on cache lines, and have kSlack elements on either side.
  template <class T>
  Plane<T> plane(int width, int height, int layers = 1) {
    constexpr auto kLine = static_cast<ptrdiff_t>(64 / sizeof(T));
    constexpr ptrdiff_t kLead = round_up<ptrdiff_t>(kSlack, kLine);
    // An odd number of lines spreads the rows of a column over the cache's sets.
    const ptrdiff_t pitch = (ceil_div<ptrdiff_t>(width + 2 * margin_, kLine) | 1) * kLine;
    const ptrdiff_t layer_pitch = (height | 1) * pitch;
    return {array<T>(kLead + layers * layer_pitch + kSlack - margin_) + kLead, width, height, pitch,
            layer_pitch};
  }

  template <class T>
  Plane<T> plane(Grid grid) {
    return plane<T>(grid.width, grid.height, grid.layers);
  }

 private:
  Buffer& next_buffer() {
    if (used_ == buffers_.size()) buffers_.emplace_back(executor_);
    return buffers_[used_++];
  }

  Executor& executor_;
  int margin_;
  std::deque<Buffer> buffers_;
  size_t used_ = 0;
};

}  // namespace cellular
