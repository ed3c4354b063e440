// The C++ half of an element. Each GObject instance owns one, and its virtual functions call it.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <functional>
#include <string>

#include "cellular/execution.h"
#include "common/failure.h"
#include "common/gpu_sharing.h"
#include "common/locked.h"
#include "common/qos.h"
#include "common/stats.h"

namespace cellmat {

enum class Output { picture, raw, meta };

/// Settings belong to the application's threads, and have a lock. Everything else in an element
/// belongs to its streaming thread, and is touched by others only while that thread is stopped.
class Element {
 public:
  Element() = default;
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element() = default;

  /// Gives this object to `element`, which deletes it when it is finalized.
  void attach(GstElement* element, GstDebugCategory* category);

  template <class T = Element>
  static T& of(gpointer element) {
    return *static_cast<T*>(attached_to(element));
  }

  GstElement* element() const { return element_; }
  GstDebugCategory* category() const { return category_; }

  /// `automatic` while the element is stopped.
  cellular::Backend active_backend() const { return active_backend_; }
  void set_active_backend(cellular::Backend backend);

  GpuSharing& sharing() { return sharing_; }
  Stats stats() const { return stats_.snapshot(); }
  /// The `qos` property.
  std::atomic<bool> drops_late_frames = true;

  /// For the core, on any of its threads: whether a flush or a change of state is waiting for the
  /// frame that is being worked on.
  bool should_stop() const;

  /// Has the caps and the pools on both sides chosen again. Called on any thread.
  void renegotiate() const;

  void post_error(const Failure& failure) const;
  void post_warning(const Failure& failure) const;

  /// Returns `body()`. If that throws, posts an error and returns `on_error`: every virtual
  /// function that can throw goes through here, since GStreamer's C frames cannot be unwound.
  template <class Result, class Body>
  Result guard(Result on_error, const Body& body) const noexcept {
    try {
      return body();
    } catch (...) {
      post_error(current_failure());
      return on_error;
    }
  }

 protected:
  /// Called by the constructor of the GObject, once `element()` is valid.
  virtual void set_up_pads() = 0;
  /// The `output` property. Called on any thread.
  virtual Output output() const = 0;
  /// Takes a snapshot of the settings and brings the core object up to date with it. If they do not
  /// fit together, throws cellular::InvalidArgument and changes nothing.
  virtual void configure() = 0;
  /// Frees the core object, and forgets the stream.
  virtual void release() = 0;

  bool start() noexcept;
  bool stop() noexcept;
  /// After a flush.
  void forget_times();

  /// Moves controlled properties to a frame's time, and calls `configure`.
  void apply_settings(const GstSegment& segment, const GstBuffer* frame);

  /// Whether the stream breaks before a frame. Call it once for each, in order.
  bool is_break(const GstSegment& segment, const GstBuffer* frame);

  /// Whether a frame must be dropped for being late. If so, counts it and tells the application.
  bool drop_if_late(const GstSegment& segment, const GstBuffer* frame);

  /// Does a frame's work, and counts it. Returns FLUSHING if `should_stop` has cut it short.
  GstFlowReturn measure(const GstBuffer* frame, const std::function<void()>& work);

  void count_unpaired();
  void report(Findings findings);

  Qos& qos() { return qos_; }

  /// The exception that is being handled, with the domain and code that suit it.
  static Failure current_failure();

  /// Makes caps that `pad` cannot take an error that names them. GStreamer would refuse them
  /// silently, and leave the source to report an "internal data stream error".
  void report_unsupported_caps(GstPad* pad);

 private:
  static Element* attached_to(gpointer element);

  void try_settings();
  void keep_last_settings(Failure refusal);

  GstElement* element_ = nullptr;
  GstDebugCategory* category_ = nullptr;
  std::atomic<cellular::Backend> active_backend_ = cellular::Backend::automatic;
  GstPad* source_ = nullptr;
  std::atomic<bool> is_at_work_ = false;
  Locked<Stats> stats_;
  Qos qos_;
  GpuSharing sharing_{*this};
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
  GstSegment last_segment_{};
  std::string refusal_;  ///< What is wrong with the settings, if that has been posted.
};

}  // namespace cellmat
