#pragma once

#include <functional>
#include <memory>
#include <typeinfo>
#include <vector>

#include "cellular/error.h"
#include "cellular/execution.h"
#include "cellular/image.h"
#include "runtime/kernel.h"

namespace cellular {

/// A copy of `rows` runs of `row_bytes` bytes.
struct Transfer {
  void* to;
  ptrdiff_t to_pitch;
  const void* from;
  ptrdiff_t from_pitch;
  size_t row_bytes;
  int rows;
};

/// Owns memory and runs kernels on it. Launches, fills and copies take effect in the order of the
/// calls, but perhaps only after the call has returned.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual Backend backend() const = 0;
  /// The memory that kernels can use. The host must not touch device memory.
  virtual Memory memory() const = 0;

  /// Aligned to kAlignment, with arbitrary contents.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;

  virtual void fill(void* memory, uint8_t value, size_t bytes) = 0;
  /// Either side may be host memory or this executor's. A host source is read, and a host
  /// destination complete, when this returns.
  virtual void copy(const Transfer& transfer) = 0;
  /// A copy from the host that need not wait for the last call that uploaded, nor for those since.
  /// So none of them may have left work that uses its destination.
  virtual void upload(const Transfer& transfer) { copy(transfer); }
  /// Whether it takes a Sequence that needs so much shared memory.
  virtual bool runs_sequences(size_t /*shared_bytes*/) const { return false; }
  /// Whether kernels can use what the caller says is in this executor's kind of memory.
  virtual bool can_reach(const void* /*memory*/) const { return true; }

  /// Starts a public call. Until one of the next two ends it, launches may be held back. A
  /// call within another, on a shared executor, is a part of that.
  virtual void begin() {}
  /// Waits for the work, unless the caller's stream orders it.
  virtual void finish() {}
  /// After an exception. No kernel touches the caller's views once this has returned.
  virtual void abandon() noexcept {}

  template <class T>
  void copy(T* to, const T* from, size_t count) {
    const auto bytes = static_cast<ptrdiff_t>(count * sizeof(T));
    if (count > 0) copy({to, bytes, from, bytes, count * sizeof(T), 1});
  }

  /// Both wait for the work before them.
  template <class T>
  T download(const T* from) {
    T value{};
    copy(&value, from, 1);
    return value;
  }
  template <class T>
  std::vector<T> download(const T* from, size_t count) {
    std::vector<T> values(count);
    copy(values.data(), from, count);
    return values;
  }

  /// A kernel of strips that is several times as slow as a copy says how many, as `kCost`, so that
  /// small launches get threads too.
  template <class K>
  void launch(const K& kernel, Grid grid);

  /// What `launch` calls.
  virtual void run(const Launch& launch) = 0;
};

/// Both throw InvalidArgument or BackendError.
void validate(const Execution& execution);
std::shared_ptr<Executor> make_executor(const Execution& execution);

/// Makes an object work on an executor that exists already, as one capability does inside another.
Execution sharing(std::shared_ptr<Executor> executor);
/// The executor of such an Execution, or null for any other.
std::shared_ptr<Executor> shared_executor(const Execution& execution);

template <class K>
void Executor::launch(const K& kernel, Grid grid) {
  static_assert(std::is_trivially_copyable_v<K>);
  if (grid.width <= 0 || grid.height <= 0 || grid.layers <= 0) return;

  Launch erased{
      .kernel = &kernel, .kernel_bytes = sizeof kernel, .name = typeid(K).name(), .grid = grid};
  erased.has_strips = StripKernel<K>;
  if constexpr (StripKernel<K>) {
    erased.unit_cost = 1 + grid.width * sizeof(typename K::Shape::Lane) / 4;
    if constexpr (requires { K::kCost; }) erased.unit_cost *= K::kCost;
  } else if constexpr (TeamKernel<K>) {
    erased.unit_cost = 10'000;
    erased.scratch_bytes = round_up(sizeof(typename K::Shape::Scratch), kAlignment);
    if constexpr (requires { kernel.arena_bytes(); }) {
      erased.arena_bytes = round_up<size_t>(kernel.arena_bytes(), kAlignment);
    }
  } else {
    erased.unit_cost = K::Shape::kCost;
  }
#define CELLULAR_FORM_OF(layer) layer::enter<K>,
  erased.host = {CELLULAR_SIMD_LAYERS(CELLULAR_FORM_OF)};
#undef CELLULAR_FORM_OF
  erased.checked = checked::enter<K>;
  erased.cuda = warp::enter<K>;
  run(erased);
}

[[noreturn]] inline void stop() { throw Stopped("the call was stopped"); }

/// `should_stop` is an Execution's, and may be empty.
inline void stop_if(const std::function<bool()>& should_stop) {
  if (should_stop && should_stop()) stop();
}

}  // namespace cellular
