// A forked child cannot use its parent's CUDA, not even to read or free memory. So an object that
// was on a GPU starts afresh on the CPU, with its settings and nothing else.
#pragma once

#include "runtime/cuda_executor.h"

namespace cellular {

inline bool is_left_in_parent(const Executor& executor) {
  return is_cuda_left_in_parent() && executor.backend() == Backend::cuda;
}

/// Where an object's next call will run.
inline Backend backend_of(const Executor& executor) {
  return is_left_in_parent(executor) ? Backend::cpu : executor.backend();
}

/// `state`, or a new one in its place. A State is made from `settings` and an Execution, and keeps
/// that and its executor.
template <class State, class Settings>
State& outlive_fork(std::unique_ptr<State>& state, const Settings& settings) {
  if (is_left_in_parent(*state->executor)) {
    Execution anywhere = state->execution;
    anywhere.backend = Backend::automatic;
    state = std::make_unique<State>(settings, anywhere);
  }
  return *state;
}

}  // namespace cellular
