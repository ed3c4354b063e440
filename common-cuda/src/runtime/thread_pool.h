// The threads that all objects share. A child forked after their first use has only its own.
#pragma once

#include "cellular/execution.h"

namespace cellular {

/// How many threads can work at once, with the caller's.
int pool_size();

/// A ParallelFor. Each task takes one thread at most, so their count limits the threads.
void run_on_pool(int count, const std::function<void(int)>& task);

}  // namespace cellular
