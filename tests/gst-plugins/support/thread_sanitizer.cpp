// Lets ThreadSanitizer see how GStreamer orders threads. GLib builds its locks on futexes, in code
// that is not instrumented, so these definitions stand in front of GLib's and announce each one.
#include <dlfcn.h>
#include <glib.h>
#include <oneapi/tbb/global_control.h>
#include <sanitizer/tsan_interface.h>

namespace {

// TBB is not instrumented either, so the kernels stay on the threads that call them.
const tbb::global_control kNoWorkers(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace

#define GLIBS(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

void(g_mutex_lock)(GMutex* mutex) {
  static const auto lock = GLIBS(g_mutex_lock);
  lock(mutex);
  __tsan_acquire(mutex);
}

gboolean(g_mutex_trylock)(GMutex* mutex) {
  static const auto try_lock = GLIBS(g_mutex_trylock);
  const gboolean is_locked = try_lock(mutex);
  if (is_locked) __tsan_acquire(mutex);
  return is_locked;
}

void(g_mutex_unlock)(GMutex* mutex) {
  static const auto unlock = GLIBS(g_mutex_unlock);
  __tsan_release(mutex);
  unlock(mutex);
}

void(g_cond_wait)(GCond* condition, GMutex* mutex) {
  static const auto wait = GLIBS(g_cond_wait);
  __tsan_release(mutex);
  wait(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean(g_cond_wait_until)(GCond* condition, GMutex* mutex, gint64 end) {
  static const auto wait = GLIBS(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean was_signalled = wait(condition, mutex, end);
  __tsan_acquire(mutex);
  return was_signalled;
}
