// Ownership of GLib and GStreamer references.
#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

namespace cellmat {

struct Unref {
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstContext* context) const { gst_context_unref(context); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(gchar* text) const { g_free(text); }
  /// Every other type must be a GstObject.
  void operator()(gpointer object) const { gst_object_unref(object); }
};

/// Owns one reference. `release()` hands it to a function that takes ownership.
template <class T>
using Ref = std::unique_ptr<T, Unref>;

/// Takes over the reference that a "transfer full" function returned.
template <class T>
Ref<T> adopt(T* object) {
  return Ref<T>(object);
}

/// The same buffer, or if that is shared, one that shares its memory.
inline Ref<GstBuffer> writable(Ref<GstBuffer> buffer) {
  return adopt(gst_buffer_make_writable(buffer.release()));
}

inline std::string text_of(const GstCaps* caps) { return adopt(gst_caps_to_string(caps)).get(); }

}  // namespace cellmat
