#include "runtime/thread_pool.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

namespace cellular {
namespace {

// A worker may hold one of TBB's locks at the moment of a fork. The child would wait for that lock
// for ever, so it leaves TBB alone.
bool is_pool_lost() {
  static bool is_lost = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { is_lost = true; });
  return is_lost;
}

}  // namespace

int pool_size() {
  if (is_pool_lost()) return 1;
  return static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

// No task is addressed to a worker, as static_partitioner would do it: TBB frees such a letter only
// when that worker comes to read it, and on a busy machine they pile up. Isolation keeps a thread
// that waits here from starting the application's own tasks.
void run_on_pool(int count, const std::function<void(int)>& task) {
  if (is_pool_lost()) {
    for (int i = 0; i < count; ++i) task(i);
  } else {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(0, count, task, tbb::simple_partitioner()); });
  }
}

}  // namespace cellular
