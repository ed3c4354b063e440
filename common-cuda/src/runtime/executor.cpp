#include "runtime/executor.h"

#include "cellular/error.h"
#include "runtime/arguments.h"
#include "runtime/cuda_executor.h"
#include "runtime/host_executor.h"

namespace cellular {

std::string_view name_of(Backend backend) {
  switch (backend) {
    case Backend::automatic: return "auto";
    case Backend::cpu: return "cpu";
    case Backend::cuda: return "cuda";
  }
  reject("backend is ", static_cast<int>(backend), "; it must be auto, cpu or cuda");
}

std::shared_ptr<Executor> make_executor(const Execution& execution) {
  if (execution.executor) return execution.executor;
  const std::string_view backend = name_of(execution.backend);
  require_range("threads", execution.threads, 0, kMaxThreads);
  if (execution.backend != Backend::cpu) {
    // A GPU that exists may still be full, or held by another process.
    try {
      return make_cuda_executor(execution);
    } catch (const BackendError& error) {
      if (execution.backend == Backend::cuda) {
        throw BackendError(text("backend ", backend, " is not available: ", error.what()));
      }
    }
  }
  return std::make_shared<HostExecutor>(execution);
}

#if !CELLULAR_WITH_CUDA
std::string why_no_cuda(int /*device*/) { return "cellmat was built without CUDA"; }

std::shared_ptr<Executor> make_cuda_executor(const Execution& execution) {
  throw BackendError(why_no_cuda(execution.cuda_device));
}
#endif

}  // namespace cellular
