#pragma once

#include <memory>

#include "runtime/executor.h"

namespace cellular {

/// Only in builds with CUDA, and for a device that why_no_cuda has passed.
std::shared_ptr<Executor> make_cuda_executor(const Execution& execution);

}  // namespace cellular
