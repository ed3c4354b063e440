// The base of the elements with one input: a GstBaseTransform that takes video.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <deque>

#include "common/caps.h"
#include "common/element.h"
#include "common/frames.h"
#include "common/latency.h"
#include "common/metas.h"

namespace cellmat {

class Transform : public Element {
 public:
  static GType parent_type() { return GST_TYPE_BASE_TRANSFORM; }
  static GType pad_type() { return GST_TYPE_PAD; }
  static void override_virtual_functions(gpointer klass);

 protected:
  /// What the other pad can have when the pad with `direction` has `caps`, for an output that is
  /// not a meta. Called on any thread.
  virtual Ref<GstCaps> other_caps(GstPadDirection direction, GstCaps* caps,
                                  Output output) const = 0;

  /// What the output shares with the input.
  virtual Likeness likeness() const = 0;

  /// How many frames come in after a frame before its result goes out.
  virtual int delay() const { return 0; }

  /// `follows` is false for the first frame, and after a flush, a discontinuity or new caps.
  /// `target` is for the frame that came `delay()` calls ago, and has no buffer until there is one.
  virtual void process(const Frame& input, bool follows, const Target& target) = 0;

  /// Writes the next result that is owed, as no more frames will come before it.
  virtual void drain(const Target& /*target*/) {}

  /// Called once all results have been sent, if the next frame is not a neighbour of the last.
  virtual void after_run() {}

  /// Sends all the results that are owed. Call it before a change that would lose them.
  void end_run();

 private:
  friend struct TransformFunctions;

  GstBaseTransform* base() const { return GST_BASE_TRANSFORM(element()); }

  void set_up_pads() override;
  void forget_stream();
  bool sink_event(Ref<GstEvent> event);
  template <class Negotiation>
  auto with_output_held(const Negotiation& negotiation);
  Ref<GstCaps> transform_caps(GstPadDirection direction, GstCaps* caps) const;
  void set_caps(const GstCaps* input, const GstCaps* output);
  GstFlowReturn generate(Ref<GstBuffer> input, Ref<GstBuffer>& output);
  GstFlowReturn next_output(Ref<GstBuffer>& output);
  GstFlowReturn transform(GstBuffer* input, GstBuffer* output);

  GstVideoInfo input_info_{};
  BufferFormat output_format_;
  std::atomic<Output> output_ = Output::picture;  ///< As it was for the last negotiation.
  std::atomic<bool> is_output_held_ = false;
  bool follows_ = false;
  bool was_interlaced_ = false;
  /// For each result that is owed, a buffer with its frame's times, flags and metas. They hold no
  /// memory, so upstream's pool does not run dry.
  std::deque<Ref<GstBuffer>> owed_;
  Latency latency_;
};

}  // namespace cellmat
