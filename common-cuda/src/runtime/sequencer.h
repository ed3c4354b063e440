#pragma once

#include <optional>

#include "runtime/executor.h"
#include "runtime/sequence.h"

namespace cellular {

/// Launches kernels on an executor, and on a GPU joins the small ones into Sequences of type S.
/// While it holds any back, nothing may be filled, copied or launched except through it.
template <class S>
class Sequencer {
 public:
  explicit Sequencer(Executor& executor) : executor_(executor) {}

  /// Says whether the launches from now on are small. The last call must say that they are not.
  void expect_small(bool are_small) {
    if (!are_small) return send();
    if (!held_ && executor_.runs_sequences(S::kSharedBytes)) held_.emplace();
  }

  template <class K>
  void launch(const K& kernel, Grid grid) {
    if (!held_) return executor_.launch(kernel, grid);
    if (held_->add(kernel, grid)) return;
    send();
    held_.emplace().add(kernel, grid);
  }

 private:
  void send() {
    if (held_ && !held_->is_empty()) {
      executor_.run({.kernel = &*held_,
                     .kernel_bytes = sizeof(S),
                     .name = typeid(S).name(),
                     .grid = {},
                     .scratch_bytes = S::kSharedBytes,
                     .cuda = warp::enter_sequence<S>,
                     .replay = replay});
    }
    held_.reset();
  }

  static void replay(const void* sequence, Executor& executor) {
    static_cast<const S*>(sequence)->for_each(
        [&](const auto& kernel, Grid grid) { executor.launch(kernel, grid); }, [] {});
  }

  Executor& executor_;
  std::optional<S> held_;
};

}  // namespace cellular
