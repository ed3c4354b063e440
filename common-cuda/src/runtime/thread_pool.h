// The threads that all objects share. A child forked after their first use has only its own.
#pragma once

#include "cellular/execution.h"

namespace cellular {

/// How many threads can work at once, with the caller's.
int pool_size();

/// Runs tasks on at most `threads` of them.
ParallelFor share_of_pool(int threads);

}  // namespace cellular
