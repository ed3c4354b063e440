#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/workspace.h"

namespace cellular {

/// The lane layers of this build that this processor can run, slowest first, up to the one that the
/// variable CELLMAT_SIMD names. Throws if there is none.
std::vector<Simd> supported_simd();

std::string_view name_of(Simd simd);

/// Runs kernels on the CPU, with the fastest lane layer, before `launch` returns.
class HostExecutor : public Executor {
 public:
  explicit HostExecutor(const Execution& execution, Simd simd = supported_simd().back());

  Backend backend() const override { return Backend::cpu; }
  Memory memory() const override { return Memory::host; }
  void* allocate(size_t bytes) override;
  void release(void* memory) noexcept override;
  void fill(void* memory, uint8_t value, size_t bytes) override;
  void copy(const Transfer& transfer) override;
  using Executor::copy;

  Simd simd() const { return simd_; }
  int workers() const { return workers_; }

  /// Calls `work(worker, begin, end)` on ranges that together make up 0 to `units`. No two calls
  /// with the same worker overlap in time. `unit_cost` is roughly in nanoseconds. Throws
  /// Stopped, with some ranges left out, if the Execution asks for that.
  template <class Work>
  void share_out(int64_t units, int64_t unit_cost, const Work& work) {
    share_out_erased(units, unit_cost, std::cref(work));
  }

 private:
  void run(const Launch& launch) override;
  void share_out_erased(int64_t units, int64_t unit_cost,
                        const std::function<void(int, int64_t, int64_t)>& work);

  Simd simd_;
  int workers_;
  ParallelFor parallel_for_;
  std::function<bool()> should_stop_;
  Buffer team_memory_{*this};
};

/// Copies between two places that the host can address.
void copy_rows(const Transfer& transfer);

}  // namespace cellular
