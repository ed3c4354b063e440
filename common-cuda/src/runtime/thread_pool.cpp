#include "runtime/thread_pool.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <memory>

namespace cellular {
namespace {

// A worker may hold one of TBB's locks at the moment of a fork. The child would wait for that lock
// for ever, so it leaves TBB alone, and does not even free what it has of it.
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

ParallelFor share_of_pool(int threads) {
  const std::shared_ptr<tbb::task_arena> arena(new tbb::task_arena(threads), [](auto* unused) {
    if (!is_pool_lost()) delete unused;
  });
  return [arena](int count, const std::function<void(int)>& task) {
    if (is_pool_lost()) {
      for (int i = 0; i < count; ++i) task(i);
    } else {
      arena->execute([&] { tbb::parallel_for(0, count, task, tbb::static_partitioner()); });
    }
  };
}

}  // namespace cellular
