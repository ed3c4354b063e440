// The C++ half of an element. Each GObject instance owns one, and its virtual functions call it.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <stdexcept>
#include <string>

#include "cellular/execution.h"

namespace cellmat {

/// An exception that knows its place among GStreamer's errors.
class Failure : public std::runtime_error {
 public:
  Failure(GQuark error_domain, int error_code, const std::string& cause)
      : std::runtime_error(cause), domain(error_domain), code(error_code) {}

  GQuark domain;
  int code;
};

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
  /// Takes a snapshot of the settings and brings the core object up to date with it.
  virtual void configure() = 0;
  /// Frees the core object, and forgets the stream.
  virtual void release() = 0;

  /// Calls `configure`, on starting and before each frame.
  void apply_settings();
  bool start() noexcept;
  bool stop() noexcept;

  /// The exception that is being handled, with the domain and code that suit it.
  static Failure current_failure();

  /// Makes caps that `pad` cannot take an error that names them. GStreamer would refuse them
  /// silently, and leave the source to report an "internal data stream error".
  void report_unsupported_caps(GstPad* pad);

 private:
  static Element* attached_to(gpointer element);

  GstElement* element_ = nullptr;
  GstDebugCategory* category_ = nullptr;
  std::atomic<cellular::Backend> active_backend_ = cellular::Backend::automatic;
};

}  // namespace cellmat
