// The base of the elements with one input: a GstBaseTransform that takes video.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <deque>

#include "common/element.h"

namespace cellmat {

class Transform : public Element {
 public:
  static GType parent_type() { return GST_TYPE_BASE_TRANSFORM; }
  static void override_virtual_functions(gpointer klass);

 protected:
  /// `target` is for the frame that came `delay()` calls ago, and is empty until there is one.
  virtual void process(const Frame& input, Target& target) = 0;

  /// How many frames come in after a frame before its result goes out.
  virtual int delay() const { return 0; }
  /// Writes the next result that is owed, as no more frames will come before it.
  virtual void drain(Target& /*target*/) {}
  /// Called once all results have been sent, if the next frame is not a neighbour of the last.
  virtual void after_draining() {}
  /// Sends all the results that are owed. Call it before a change that would lose them.
  virtual void send_owed_results();

 private:
  friend class Retimer;

  GstBaseTransform* base() const { return GST_BASE_TRANSFORM(element()); }
  void set_up_pads() override { report_unsupported_caps(base()->sinkpad); }

  // GstBaseTransform's virtual functions.
  bool stop();
  virtual GstCaps* transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const;
  virtual GstCaps* fixate_caps(GstPadDirection direction, GstCaps* fixed, GstCaps* choices) const;
  bool set_caps(GstCaps* input, GstCaps* output);
  bool propose_allocation(GstQuery* decided, GstQuery* query);
  bool decide_allocation(GstQuery* query) { return memory_.decide_pool(query); }
  virtual bool sink_event(GstEvent* event);
  virtual bool src_event(GstEvent* event);
  virtual bool query(GstPadDirection direction, GstQuery* query);
  GstFlowReturn submit_input_buffer(gboolean is_discont, GstBuffer* input);
  virtual GstFlowReturn generate_output(GstBuffer** output);
  GstFlowReturn transform(GstBuffer* input, GstBuffer* output);

  template <class Negotiation>
  auto with_output_held(const Negotiation& negotiation);
  GstFlowReturn generate(Ref<GstBuffer> input, Ref<GstBuffer>& output);
  GstFlowReturn next_output(Ref<GstBuffer>& output);
  void update_latency(GstClockTime frame_duration);
  virtual void drop_owed_results();

  GstVideoInfo input_info_{};
  std::atomic<bool> is_output_held_ = false;
  bool was_interlaced_ = false;
  /// For each result that is owed, a buffer with its frame's times, flags and metas. They hold no
  /// memory, so upstream's pool does not run dry.
  std::deque<Ref<GstBuffer>> owed_;
  std::atomic<GstClockTime> latency_ = 0;  ///< The time of `delay()` frames.
  GstClockTime longest_frame_ = 0;         ///< Of a stream whose rate varies.
};

}  // namespace cellmat
