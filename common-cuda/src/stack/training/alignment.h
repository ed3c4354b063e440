#pragma once

#include "cellular/stack_training.h"
#include "stack/training/pairs.h"

namespace cellular {

/// Throws InvalidArgument if a clean clip is much more like its noisy one at another place or time
/// that the filter will see. The filter would learn to copy that sample, and score well by it.
void require_aligned(Executor& executor, const Pairs& pairs, const StackWindow& window,
                     const StackTrainingOptions& options);

}  // namespace cellular
