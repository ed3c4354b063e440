#include "checked/pretend_gpu.h"

#include "runtime/cuda_executor.h"

namespace cellular {

testing::PretendGpu& testing::pretend_gpu() {
  static PretendGpu gpu;
  return gpu;
}

std::string why_no_cuda(int device) {
  return device < testing::PretendGpu::kDevices ? "" : "there is no such device";
}

std::shared_ptr<Executor> make_cuda_executor(const Execution& execution) {
  testing::pretend_gpu().requests.push_back(execution);
  return testing::pretend_gpu().executor;
}

}  // namespace cellular
