#include "runtime/trial.h"

#include <map>
#include <mutex>
#include <utility>

#include "runtime/arguments.h"
#include "runtime/cuda_executor.h"

namespace cellular {
namespace {

// A forked child finds CUDA gone before it comes here, so it never meets a lock that was held.
struct Verdicts {
  std::mutex mutex;
  std::map<std::pair<const Trial*, int>, std::string> of;
};

// Never destroyed, as another thread may make an object while the program exits.
Verdicts& verdicts() {
  static auto* const all = new Verdicts;
  return *all;
}

// In the caller's context, but on a stream of its own: the caller's may be busy or capturing.
std::string conduct(const Trial& trial, const Execution& execution) {
  const Execution gpu{.backend = Backend::cuda,
                      .cuda_device = execution.cuda_device,
                      .cuda_context = execution.cuda_context};
  std::string found;
  try {
    beside_captures(gpu, [&] { found = trial.result(gpu); });
  } catch (const GpuIsFull&) {
    throw;
  } catch (const BackendError& error) {
    return error.what();
  }
  const bool is_right = found == trial.result({.backend = Backend::cpu, .threads = 1});
  return is_right ? "" : "its result differs from the CPU's";
}

// Empty if the GPU has passed.
std::string verdict_on(const Trial& trial, const Execution& execution) try {
  Verdicts& known = verdicts();
  const std::lock_guard lock(known.mutex);
  const std::pair key(&trial, execution.cuda_device);
  const auto found = known.of.find(key);
  if (found != known.of.end()) return found->second;
  return known.of.emplace(key, conduct(trial, execution)).first->second;
} catch (const GpuIsFull& error) {
  return error.what();
}

}  // namespace

std::shared_ptr<Executor> make_executor(const Execution& execution, const Trial& trial) {
  std::shared_ptr<Executor> executor = make_executor(execution);
  const bool is_chosen = !execution.executor && execution.backend == Backend::automatic;
  if (!is_chosen || executor->backend() != Backend::cuda) return executor;
  const std::string verdict = verdict_on(trial, execution);
  if (verdict.empty()) return executor;
  return fall_back_to_cpu(execution, text("GPU ", execution.cuda_device, " failed a trial of ",
                                          trial.capability, ": ", verdict));
}

void forget_trials() {
  const std::lock_guard lock(verdicts().mutex);
  verdicts().of.clear();
}

}  // namespace cellular
