#pragma once

#include <gst/check/gstharness.h>

#include <string>

#include "gst-plugins/support/pipeline.h"
#include "gst-plugins/support/video.h"

namespace cellmat::testing {

/// One element, playing, between the test's own pads.
class Harness {
 public:
  /// A sink pad. It sends caps whenever a frame's differ from the last.
  class Feed {
   public:
    GstFlowReturn push(const Video& video, GstClockTime time, GstBufferFlags flags = {});
    bool send(GstEvent* event);
    /// The next frame brings a new segment.
    void flush(guint32 seqnum);

    GstHarness* harness = nullptr;
    GstClockTime duration = kFrameTime;
  };

  /// `description` is as in a launch line. dlsstereo gets its right pad unless it is given a
  /// `packing`; spasm gets its density pad if `with_density`.
  explicit Harness(const std::string& description, bool with_density = false);
  Harness(const Harness&) = delete;
  ~Harness();

  GstElement* element() const { return main.harness->element; }
  void set(const char* property, const char* value);
  void accept_only(const std::string& caps);

  /// Pushes the next frame, with `other` on the side pad if there is one, and returns the result.
  Video process(const Video& video, const Video& other);
  Video process(const Video& video) { return process(video, video); }
  /// Processes both images of a scene, as a pair or as a sequence, and returns the last result.
  Video process_scene(const Video& first, const Video& second);

  Video pull();
  /// Waits for an event of `type`, and discards those before it. Null if none comes.
  Ref<GstEvent> wait_for(GstEventType type);
  int frames_waiting() const { return gst_harness_buffers_in_queue(main.harness); }

  std::string error() const { return next_complaint(bus_.get(), GST_MESSAGE_ERROR, kPatience); }
  /// One that has been posted already, or an empty string.
  std::string warning() const { return next_complaint(bus_.get(), GST_MESSAGE_WARNING, 0); }

  Ref<GstMessage> message(GstMessageType type) const {
    return adopt(gst_bus_timed_pop_filtered(bus_.get(), kPatience, type));
  }

  Feed main;
  Feed side;

 private:
  Ref<GstBus> bus_ = adopt(gst_bus_new());
  GstClockTime next_time_ = 0;
};

inline GstClockTime time_of(const Video& video) { return GST_BUFFER_PTS(video.buffer()); }

}  // namespace cellmat::testing
