#pragma once

#include <memory>

#include "runtime/executor.h"

namespace cellular {

/// If not, nobody expects a GPU to be used.
bool has_cuda_driver();

/// Throws BackendError, with the reason, if the device cannot be used.
std::shared_ptr<Executor> make_cuda_executor(const Execution& execution);

}  // namespace cellular
