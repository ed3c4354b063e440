// Lets ThreadSanitizer see how GStreamer orders threads. Its locks, pools and reference counts are
// futexes and atomics in code that is not instrumented, so these definitions stand in front of the
// libraries' and announce each one.
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#include <utility>

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

void(g_mutex_lock)(GMutex* mutex) {
  static const auto lock = REAL(g_mutex_lock);
  lock(mutex);
  __tsan_acquire(mutex);
}

gboolean(g_mutex_trylock)(GMutex* mutex) {
  static const auto try_lock = REAL(g_mutex_trylock);
  const gboolean is_locked = try_lock(mutex);
  if (is_locked) __tsan_acquire(mutex);
  return is_locked;
}

void(g_mutex_unlock)(GMutex* mutex) {
  static const auto unlock = REAL(g_mutex_unlock);
  __tsan_release(mutex);
  unlock(mutex);
}

void(g_cond_wait)(GCond* condition, GMutex* mutex) {
  static const auto wait = REAL(g_cond_wait);
  __tsan_release(mutex);
  wait(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean(g_cond_wait_until)(GCond* condition, GMutex* mutex, gint64 end) {
  static const auto wait = REAL(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean was_signalled = wait(condition, mutex, end);
  __tsan_acquire(mutex);
  return was_signalled;
}

// GStreamer hands over and frees its objects under locks and counts that only it touches; the
// plugin's own memory goes through `new`. And decodebin takes GStreamer's stream and state locks in
// both orders.
extern "C" const char* __tsan_default_suppressions() {
  return "race:g_malloc\nrace:__interceptor_free\nrace:g_rec_mutex_clear\ndeadlock:g_rec_mutex_"
         "lock\n";
}

void(g_rec_mutex_lock)(GRecMutex* mutex) {
  static const auto lock = REAL(g_rec_mutex_lock);
  lock(mutex);
}

GThreadPool* g_thread_pool_new(GFunc work, gpointer user_data, gint threads, gboolean exclusive,
                               GError** error) {
  static const auto make = REAL(g_thread_pool_new);
  using Job = std::pair<GFunc, gpointer>;
  const GFunc announce = [](gpointer task, gpointer job) {
    __tsan_acquire(task);
    static_cast<Job*>(job)->first(task, static_cast<Job*>(job)->second);
  };
  return make(announce, new Job(work, user_data), threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool* pool, gpointer task, GError** error) {
  static const auto push = REAL(g_thread_pool_push);
  __tsan_release(task);
  return push(pool, task, error);
}

void gst_mini_object_unref(GstMiniObject* object) {
  static const auto unref = REAL(gst_mini_object_unref);
  __tsan_release(object);
  unref(object);
}

GstMiniObject* gst_mini_object_make_writable(GstMiniObject* object) {
  static const auto make_writable = REAL(gst_mini_object_make_writable);
  GstMiniObject* const writable = make_writable(object);
  __tsan_acquire(writable);
  return writable;
}

GstFlowReturn gst_buffer_pool_acquire_buffer(GstBufferPool* pool, GstBuffer** buffer,
                                             GstBufferPoolAcquireParams* parameters) {
  static const auto acquire = REAL(gst_buffer_pool_acquire_buffer);
  const GstFlowReturn flow = acquire(pool, buffer, parameters);
  if (flow == GST_FLOW_OK) __tsan_acquire(*buffer);
  return flow;
}
