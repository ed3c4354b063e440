// Tells the simulated GPU which kernel each CUDA function stands for. The linker sends the core's
// call of make_cuda_executor here.
#include "cuda/geometry.h"
#include "simulated/machine.h"
#include "support/forwarding_executor.h"

namespace cellular::testing {
namespace {

class Introducer final : public ForwardingExecutor {
 public:
  using ForwardingExecutor::ForwardingExecutor;

  void run(const Launch& launch) override {
    const int shared_bytes = Machine::Lock()->shared_bytes;
    Machine::Lock()->kernels[cuda_kernel_of(launch, shared_bytes).function] = launch;
    ForwardingExecutor::run(launch);
  }
};

}  // namespace

std::shared_ptr<Executor> make_real(const Execution& execution) __asm__("__real_" WRAPPED_SYMBOL);
std::shared_ptr<Executor> make_introducer(const Execution& execution) __asm__(
    "__wrap_" WRAPPED_SYMBOL);

std::shared_ptr<Executor> make_introducer(const Execution& execution) {
  return std::make_shared<Introducer>(make_real(execution));
}

}  // namespace cellular::testing
