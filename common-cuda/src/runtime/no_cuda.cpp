// Stands for the folder cuda/ in a build without CUDA.
#include "cellular/error.h"
#include "runtime/cuda_executor.h"

namespace cellular {

bool has_cuda_driver() { return false; }

bool is_cuda_left_in_parent() { return false; }

std::vector<CudaDevice> cuda_devices() { return {}; }

std::string why_no_cuda(int /*device*/) { return "cellmat was built without CUDA"; }

std::shared_ptr<Executor> make_cuda_executor(const Execution& execution) {
  throw BackendError(why_no_cuda(execution.cuda_device));
}

void beside_captures(const Execution& /*execution*/, const std::function<void()>& work) { work(); }

}  // namespace cellular
