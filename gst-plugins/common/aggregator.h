// The base of the elements with two inputs. The main one gives the output its size, timestamps and
// segments; the side one is a request pad. A subclass says which frames go together.
#pragma once

#include <condition_variable>

#include "common/element.h"
#include "common/input.h"

namespace cellmat {

class Aggregator : public Element {
 public:
  static GType parent_type() { return GST_TYPE_AGGREGATOR; }
  static void override_virtual_functions(gpointer klass);

 protected:
  enum class SideRole {
    equal,     ///< Its frames have the main input's size, and the output ends when it does.
    advisory,  ///< Its frames have any size, and the output goes on without them.
  };

  explicit Aggregator(SideRole side_role) : side_role_(side_role) {}

  /// Deals with the next buffers, and is called again with any that it does not consume. `main` is
  /// a frame. `side` is a frame or a gap, or is empty if that pad has ended, has stalled or was
  /// never requested.
  virtual GstFlowReturn step(QueuedBuffer main, std::optional<QueuedBuffer> side) = 0;

  /// Caps with the size and pixel shape of the result for the main input's. Called on each
  /// negotiation.
  virtual Ref<GstCaps> result_geometry(GstCaps* main) { return adopt(gst_caps_ref(main)); }
  /// How long after a frame of this duration the side frame for it may come.
  virtual GstClockTime side_latency(GstClockTime frame_time) const { return frame_time / 2; }
  /// The main input has ended, and the side input still has a frame.
  virtual void main_ended_first() {}
  /// The side input has started again from elsewhere, after a flush.
  virtual void side_restarted() {}

  /// Consumes `main`, and unless it is late, pushes what `work` makes of it.
  GstFlowReturn produce(QueuedBuffer main, const Work& work);
  /// Consumes `main`, and tells downstream that no frame comes in its place.
  GstFlowReturn skip_main(const QueuedBuffer& main);
  void consume_side();

  /// Null if it has not been requested.
  Ref<GstAggregatorPad> side_pad() const;
  /// Returns false if `limit` passes before that pad is requested, or the element flushes or stops.
  bool wait_for_side_pad(std::chrono::seconds limit);
  /// In a live pipeline: the side input has not ended, but gave nothing in time.
  bool is_side_stalled() const { return stream_.is_side_stalled; }
  Output negotiated_output() const { return output_; }
  /// Has `result_geometry` called again before the next step.
  void renegotiate() const { gst_pad_mark_reconfigure(source_); }

 private:
  GstAggregator* base() const { return GST_AGGREGATOR_CAST(element()); }
  void set_up_pads() override;

  // GstAggregator's virtual functions.
  bool stop();
  bool src_activate(GstPadMode mode, gboolean is_active);
  GstFlowReturn flush();
  GstAggregatorPad* create_new_pad(GstPadTemplate* pad_template, const gchar*, const GstCaps*);
  bool negotiate();
  GstFlowReturn update_src_caps(GstCaps* offered, GstCaps** chosen) const;
  bool decide_allocation(GstQuery* query);
  bool sink_query_pre_queue(GstAggregatorPad* pad, GstQuery* query);
  bool sink_query(GstAggregatorPad* pad, GstQuery* marker);
  bool src_query(GstQuery* query);
  GstFlowReturn sink_event_pre_queue(GstAggregatorPad* pad, GstEvent* event);
  bool sink_event(GstAggregatorPad* pad, GstEvent* event);
  bool src_event(GstEvent* event);
  GstClockTime get_next_time();
  GstFlowReturn aggregate(gboolean timed_out);

  Ref<GstCaps> sink_caps(const GstAggregatorPad* pad) const;
  bool serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event);
  void push_event(Ref<GstEvent> event);
  void push_waiting_events();
  void update_latency();
  void set_interrupted(bool is_interrupted);
  GstFlowReturn take_next_buffers(bool timed_out);
  bool close_segments(const QueuedBuffer& main, std::optional<QueuedBuffer>& side);
  void consume_main(const QueuedBuffer& main);
  GstFlowReturn end_output_and_empty_inputs();

  const SideRole side_role_;
  GstAggregatorPad* main_pad_ = nullptr;
  Seeker seeker_;
  std::atomic<bool> has_ended_ = false;  ///< The output has, and an input has not yet.
  GstClockTime latency_ = 0;             ///< As GstAggregator was last told.

  // For `wait_for_side_pad`.
  std::mutex wait_mutex_;
  std::condition_variable wait_may_be_over_;
  bool is_interrupted_ = false;

  struct Stream {
    Input main;
    Input side;
    Ref<GstCaps> output_caps;
    KeptFromInput kept_from_input = KeptFromInput::size;
    // GstAggregator sends a segment only ahead of a buffer, and drops tags.
    Ref<GstEvent> segment;
    bool is_segment_pending = false;
    std::vector<Ref<GstEvent>> waiting_events;  ///< Sticky ones that came before the caps.
    bool owes_discont = false;                  ///< A frame with that flag has had no output.
    bool side_was_flushed = false;
    bool has_side_come = false;
    bool is_side_stalled = false;
    GstClockTime waiting_since = GST_CLOCK_TIME_NONE;  ///< For the side input, in running time.
  };
  Stream stream_;
};

}  // namespace cellmat
