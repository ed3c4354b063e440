// Many small launches in one. A GPU takes longer to start a kernel on a few thousand pixels than to
// run it, so one kernel stays on the GPU and runs them in turn, with a barrier after each.
#pragma once

#include <algorithm>

#include "runtime/kernel.h"

namespace cellular {

template <class K>
inline constexpr size_t kScratchBytes = 0;
template <TeamKernel K>
inline constexpr size_t kScratchBytes<K> = sizeof(typename K::Shape::Scratch);

/// The arguments of that kernel: a list of steps, each a launch of one of `Kinds`. None may need an
/// arena. CELLULAR_SEQUENCE, in lanes/enter_sequence.h, compiles it.
template <class... Kinds>
class Sequence {
 public:
  static constexpr size_t kSharedBytes = std::max({kScratchBytes<Kinds>...});

  bool is_empty() const { return end_ == 0; }

  /// Returns false if there is no room.
  template <class K>
  bool add(const K& kernel, Grid grid) {
    static_assert((std::is_same_v<K, Kinds> || ...) && alignof(K) <= alignof(Step));
    static_assert(!requires { kernel.arena_bytes(); });
    if (end_ + kStepBytes < K >> kRoom) return false;
    Step step{grid, 0};
    static_cast<void>(((!std::is_same_v<K, Kinds> && ++step.kind > 0) && ...));
    __builtin_memcpy(steps_ + end_, &step, sizeof step);
    __builtin_memcpy(steps_ + end_ + sizeof step, &kernel, sizeof kernel);
    end_ += kStepBytes<K>;
    return true;
  }

  /// Calls run(kernel, grid) for each step, and between(), which waits, before all but the first.
  template <class Run, class Between>
#ifdef __CUDACC__
  __device__ __forceinline__
#endif
      void
      for_each(const Run& run, const Between& between) const {
    for (size_t next = 0; next < end_;) {
      if (next > 0) between();
      const Step& step = *reinterpret_cast<const Step*>(steps_ + next);
      int kind = 0;
      static_cast<void>(
          ((step.kind == kind++ && (run(*reinterpret_cast<const Kinds*>(&step + 1), step.grid),
                                    next += kStepBytes<Kinds>, true)) ||
           ...));
    }
  }

 private:
  /// The kernel's own arguments follow it.
  struct alignas(16) Step {
    Grid grid;
    int32_t kind;
  };
  template <class K>
  static constexpr size_t kStepBytes = sizeof(Step) + round_up(sizeof(K), alignof(Step));
  /// CUDA allows a kernel 32,764 bytes of arguments. With `end_`, this leaves no padding.
  static constexpr size_t kRoom = 32'648;

  alignas(Step) char steps_[kRoom]{};
  size_t end_ = 0;
};

namespace warp {
template <class S>
[[gnu::weak, gnu::visibility("hidden")]] void enter_sequence(CudaLauncher& launcher);
}

}  // namespace cellular
