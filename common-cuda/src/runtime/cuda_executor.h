#pragma once

#include <functional>
#include <memory>

#include "runtime/executor.h"

namespace cellular {

/// The one failure that may have passed a moment later.
class GpuIsFull : public BackendError {
 public:
  using BackendError::BackendError;
};

/// If not, nobody expects a GPU to be used.
bool has_cuda_driver();

/// Whether this process was forked from one that had started CUDA. It must then never call CUDA.
bool is_cuda_left_in_parent();

/// For a device of which why_no_cuda says nothing. Throws BackendError if it cannot be used anyway.
std::shared_ptr<Executor> make_cuda_executor(const Execution& execution);

/// Tells the log why the GPU cannot be used; or throws BackendError, if only the GPU will do.
std::shared_ptr<Executor> fall_back_to_cpu(const Execution& execution, const std::string& reason);

/// Lets `work` allocate and wait on streams of its own, even while the application is capturing.
void beside_captures(const Execution& execution, const std::function<void()>& work);

}  // namespace cellular
