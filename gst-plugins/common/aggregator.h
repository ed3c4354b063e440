// The base of the elements with two inputs. The main one gives the output its size, timestamps and
// segments; the side one is a request pad. A subclass says which frames go together.
#pragma once

#include <gst/base/gstaggregator.h>

#include <atomic>
#include <functional>
#include <optional>

#include "common/element.h"
#include "common/input.h"
#include "common/metas.h"
#include "common/outlet.h"
#include "common/seeker.h"

namespace cellmat {

class Aggregator : public Element {
 public:
  static GType parent_type() { return GST_TYPE_AGGREGATOR; }
  static GType pad_type() { return GST_TYPE_AGGREGATOR_PAD; }
  static void override_virtual_functions(gpointer klass);

 protected:
  enum class SideRole {
    equal,     ///< Its frames have the main input's size, and the output ends when it does.
    advisory,  ///< Its frames have any size, and the output goes on without them.
  };

  Aggregator(const char* main_name, const char* side_name, SideRole side_role)
      : main_name_(main_name), side_name_(side_name), side_role_(side_role) {}

  /// Caps with the size and pixel shape of the result for the main input's. Called on each
  /// negotiation.
  virtual Ref<GstCaps> result_geometry(GstCaps* main) { return adopt(gst_caps_ref(main)); }

  /// How long after a frame of this duration the side frame for it may come.
  virtual GstClockTime side_latency(GstClockTime frame_time) const = 0;

  /// Deals with the next buffers, and is called again with any that it does not consume. `main` is
  /// a frame. `side` is a frame or a gap, or is empty if that pad has ended, has stalled or was
  /// never requested.
  virtual GstFlowReturn step(Arrival main, std::optional<Arrival> side) = 0;

  /// The next frame does not follow the last: there was a flush, a discontinuity or new caps.
  virtual void restart() = 0;

  /// The main input has ended, and the side input still has a frame.
  virtual void main_ended_first() {}

  /// The side input has started again from elsewhere, after a flush.
  virtual void side_restarted() {}

  using Work = std::function<void(const Frame& main, const Target& target)>;

  /// Consumes `main`, and unless it is late, pushes what `work` makes of it.
  GstFlowReturn produce(Arrival main, const Work& work);
  /// Consumes `main`, and tells downstream that no frame comes in its place.
  void skip_main(const Arrival& main);
  void consume_side();

  /// Null if it has not been requested.
  Ref<GstAggregatorPad> side_pad() const;
  /// In a live pipeline: the side input has not ended, but gave nothing in time.
  bool is_side_stalled() const { return stream_.is_side_stalled; }
  Output negotiated_output() const { return stream_.output; }
  /// Has `result_geometry` called again before the next step.
  void reshape() const { gst_pad_mark_reconfigure(source_pad()); }

 private:
  friend struct AggregatorFunctions;

  GstAggregator* base() const { return GST_AGGREGATOR_CAST(element()); }
  GstPad* source_pad() const { return base()->srcpad; }

  void set_up_pads() override;
  GstAggregatorPad* make_pad(GstPadTemplate* pad_template);

  // aggregator_caps.cpp
  Ref<GstCaps> sink_caps(const GstAggregatorPad* pad) const;
  Ref<GstCaps> source_caps() const;
  bool negotiate();
  Ref<GstCaps> choose_output_caps();

  // aggregator_queries.cpp
  bool sink_query(GstAggregatorPad* pad, GstQuery* query);
  bool source_query(GstQuery* query);
  bool catch_up(GstAggregatorPad* pad);
  bool caught_up(const GstAggregatorPad* pad);

  // aggregator_events.cpp
  bool sink_event(GstAggregatorPad* pad, Ref<GstEvent> event);
  bool serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event);
  bool source_event(Ref<GstEvent> event);
  void warn_if_side_is_unlinked() const;
  bool start_flush(GstAggregatorPad* pad, Ref<GstEvent> event);
  void flushed();

  // aggregator_endings.cpp
  void refuse_buffers_once_ended(GstPad* pad);
  GstFlowReturn wind_down();
  GstFlowReturn queue_segment_done(GstAggregatorPad* pad, Ref<GstEvent> event);
  bool close_segments(const Arrival& main, std::optional<Arrival>& side);

  void update_latency();
  GstClockTime deadline();
  GstFlowReturn aggregate(bool timed_out);
  void consume_main(const Arrival& main);

  const char* const main_name_;
  const char* const side_name_;
  const SideRole side_role_;
  GstAggregatorPad* main_pad_ = nullptr;
  Seeker seeker_;
  std::atomic<bool> has_ended_ = false;  ///< The output has, and an input has not yet.
  GstClockTime latency_ = 0;             ///< As GstAggregator was last told.

  struct Stream {
    Input main;
    Input side;
    Outlet outlet;
    Output output = Output::picture;     ///< As it was for the last negotiation.
    Ref<GstCaps> offered;                ///< In it.
    std::optional<BufferFormat> format;  ///< If it succeeded.
    Likeness likeness = Likeness::size;
    bool follows = false;       ///< The next frame follows the last.
    bool owes_discont = false;  ///< A frame with that flag has had no output.
    bool side_was_flushed = false;
    bool has_side_come = false;
    bool is_side_stalled = false;
    GstClockTime waiting_since = GST_CLOCK_TIME_NONE;  ///< For the side input, in running time.
  };
  Stream stream_;
};

/// GstAggregator's own.
inline const GstAggregatorClass& aggregator_class() {
  return *static_cast<GstAggregatorClass*>(g_type_class_peek(GST_TYPE_AGGREGATOR));
}

}  // namespace cellmat
