// Chooses the executor for an Execution, and tries a GPU before trusting it.
#include "runtime/executor.h"

#include <map>
#include <mutex>
#include <utility>

#include "runtime/arguments.h"
#include "runtime/cuda_executor.h"
#include "runtime/host_executor.h"
#include "runtime/trials.h"

namespace cellular {
namespace {

[[noreturn]] void refuse_cuda(const std::string& reason) {
  throw BackendError("backend cuda is not available: " + reason);
}

// A shared executor brings its own threads, so it travels in the place of the caller's.
struct SharedExecutor {
  void operator()(int count, const std::function<void(int)>& task) const {
    for (int i = 0; i < count; ++i) task(i);
  }
  std::shared_ptr<Executor> executor;
};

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
    beside_captures(gpu, [&] { found = small_result_of(trial, gpu); });
  } catch (const GpuIsFull&) {
    throw;
  } catch (const BackendError& error) {
    return error.what();
  }
  const bool is_right = found == small_result_of(trial, {.backend = Backend::cpu, .threads = 1});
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

Execution sharing(std::shared_ptr<Executor> executor) {
  return {.parallel_for = SharedExecutor{std::move(executor)}};
}

std::shared_ptr<Executor> shared_executor(const Execution& execution) {
  const auto* const shared = execution.parallel_for.target<SharedExecutor>();
  return shared != nullptr ? shared->executor : nullptr;
}

std::string_view name_of(Backend backend) {
  return name_among({"auto", "cpu", "cuda"}, "backend", backend);
}

void validate(const Execution& execution) {
  name_of(execution.backend);
  require_range("threads", execution.threads, 0, kMaxThreads);
  require_range("cuda_device_id", execution.cuda_device, 0, INT32_MAX);
  if (execution.backend != Backend::cuda) return;
  const std::string obstacle = why_no_cuda(execution.cuda_device);
  if (!obstacle.empty()) refuse_cuda(obstacle);
}

std::shared_ptr<Executor> make_executor(const Execution& execution) {
  if (auto shared = shared_executor(execution)) return shared;
  validate(execution);
  if (execution.backend == Backend::cpu) return std::make_shared<HostExecutor>(execution);
  const std::string obstacle = why_no_cuda(execution.cuda_device);
  if (!obstacle.empty()) return fall_back_to_cpu(execution, obstacle);
  // A GPU that exists may still be full, or held by another process.
  try {
    return make_cuda_executor(execution);
  } catch (const BackendError& error) {
    return fall_back_to_cpu(execution, error.what());
  }
}

std::shared_ptr<Executor> fall_back_to_cpu(const Execution& execution, const std::string& reason) {
  if (execution.backend == Backend::cuda) refuse_cuda(reason);
  if (execution.log) {
    execution.log(has_cuda_driver() ? LogLevel::warning : LogLevel::info,
                  "backend auto uses the CPU: " + reason);
  }
  return std::make_shared<HostExecutor>(execution);
}

std::shared_ptr<Executor> make_executor(const Execution& execution, const Trial& trial) {
  std::shared_ptr<Executor> executor = make_executor(execution);
  const bool is_chosen = !shared_executor(execution) && execution.backend == Backend::automatic;
  if (!is_chosen || executor->backend() != Backend::cuda) return executor;
  const std::string verdict = verdict_on(trial, execution);
  if (verdict.empty()) return executor;
  return fall_back_to_cpu(execution, text("GPU ", execution.cuda_device, " failed a trial of ",
                                          trial.capability, ": ", verdict));
}

std::shared_ptr<void> allocate_on_gpu(size_t bytes, Execution execution) {
  execution.backend = Backend::cuda;
  const std::shared_ptr<Executor> executor = make_executor(execution);
  std::shared_ptr<void> memory(executor->allocate(bytes),
                               [executor](void* block) { executor->release(block); });
  executor->finish();
  return memory;
}

void forget_trials() {
  const std::lock_guard lock(verdicts().mutex);
  verdicts().of.clear();
}

}  // namespace cellular
