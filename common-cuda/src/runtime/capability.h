// What the public class of every capability is built on.
#pragma once

#include "runtime/cuda_executor.h"
#include "runtime/staging.h"
#include "runtime/trials.h"

namespace cellular {

/// The base of a capability's State.
struct Resources {
  Resources(Execution where, const Trial& trial, int margin = kSlack)
      : execution(std::move(where)),
        executor(make_executor(execution, trial)),
        workspace(*executor, margin) {}

  /// A forked child cannot use its parent's CUDA, not even to read or free memory.
  bool is_left_in_parent() const {
    return is_cuda_left_in_parent() && executor->backend() == Backend::cuda;
  }
  /// Where the next call will run.
  Backend backend() const { return is_left_in_parent() ? Backend::cpu : executor->backend(); }

  Execution execution;
  std::shared_ptr<Executor> executor;
  Workspace workspace;
  Staging staging{*executor};
};

/// The same with the capability's options. `Margin` is its workspace's.
template <class Options, const Trial& Job, int Margin = kSlack>
struct Configured : Resources {
  Configured(Options settings, const Execution& where)
      : Resources(where, Job, Margin), options(std::move(settings)) {}

  const Options& settings() const { return options; }

  Options options;
};

/// `state`, at the start of a call. One that was left on a parent process's GPU starts afresh on
/// the CPU, with its `settings()` and nothing else.
template <class State>
State& usable(std::unique_ptr<State>& state) {
  if (state->is_left_in_parent()) {
    Execution anywhere = state->execution;
    anywhere.backend = Backend::automatic;
    state = std::make_unique<State>(state->settings(), anywhere);
  }
  return *state;
}

/// Defines the members that every capability's class has. It goes after the class's State.
#define CELLULAR_CAPABILITY(Class)                             \
  Class::Class(Class&& other) noexcept = default;              \
  Class& Class::operator=(Class&& other) noexcept = default;   \
  Backend Class::backend() const { return state_->backend(); } \
  Class::~Class() = default

/// The same with the constructor and the options, for a State that is Configured.
#define CELLULAR_CONFIGURED_CAPABILITY(Class, Options)               \
  Class::Class(const Options& options, const Execution& execution) { \
    validate(options);                                               \
    state_ = std::make_unique<State>(options, execution);            \
  }                                                                  \
  const Options& Class::options() const { return state_->options; }  \
  void Class::set_options(const Options& options) {                  \
    validate(options);                                               \
    state_->options = options;                                       \
  }                                                                  \
  CELLULAR_CAPABILITY(Class)

}  // namespace cellular
