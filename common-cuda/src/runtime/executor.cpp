#include "runtime/executor.h"

#include "cellular/error.h"
#include "runtime/arguments.h"
#include "runtime/cuda_executor.h"
#include "runtime/host_executor.h"

namespace cellular {
namespace {

[[noreturn]] void refuse_cuda(const std::string& reason) {
  throw BackendError("backend cuda is not available: " + reason);
}

}  // namespace

std::string_view name_of(Backend backend) {
  switch (backend) {
    case Backend::automatic: return "auto";
    case Backend::cpu: return "cpu";
    case Backend::cuda: return "cuda";
  }
  reject("backend is ", static_cast<int>(backend), "; it must be auto, cpu or cuda");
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
  if (execution.executor) return execution.executor;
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

}  // namespace cellular
