// The base of the elements with two inputs. The main one gives the output its size, timestamps and
// segments; the side one is a request pad. A subclass says which frames go together.
#pragma once

#include <gst/base/gstaggregator.h>

#include <functional>
#include <optional>
#include <string>

#include "common/element.h"
#include "common/input.h"
#include "common/seeker.h"
#include "common/settings.h"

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

  /// The `output` property. Called on any thread.
  virtual Output output() const = 0;

  /// Deals with the next buffers, and consumes at least one of them. `main` is a frame. `side` is
  /// a frame or a gap, or is empty if that pad has ended or was never requested.
  virtual GstFlowReturn step(const Arrival& main, std::optional<Arrival> side) = 0;

  /// The main input has ended, and the side input still has a frame.
  virtual void main_ended_first() {}

  /// The side input has started again from elsewhere, after a flush.
  virtual void side_restarted() {}

  /// Consumes `main`, and pushes the frame that `draw` makes in its place.
  GstFlowReturn produce(const Arrival& main, const std::function<void(const Frame&)>& draw);
  /// Consumes `main`, and tells downstream that no frame comes in its place.
  void skip_main(const Arrival& main);
  void consume_side();

  /// Null if it has not been requested.
  Ref<GstAggregatorPad> side_pad() const;

 private:
  friend struct AggregatorFunctions;

  GstAggregator* base() const { return GST_AGGREGATOR_CAST(element()); }
  GstPad* source_pad() const { return base()->srcpad; }

  void set_up_pads() override;
  GstAggregatorPad* make_pad(GstPadTemplate* pad_template);
  std::string output_formats() const;

  bool sink_event(GstAggregatorPad* pad, Ref<GstEvent> event);
  bool serialized_event(GstAggregatorPad* pad, Ref<GstEvent> event);
  void warn_if_side_is_unlinked() const;
  bool start_flush(GstAggregatorPad* pad, Ref<GstEvent> event);
  bool seek(Ref<GstEvent> event);
  bool negotiate();
  Ref<GstCaps> choose_output_caps() const;
  GstFlowReturn aggregate();
  void push_in_segment(GstEvent* event);

  const char* const main_name_;
  const char* const side_name_;
  const SideRole side_role_;
  GstAggregatorPad* main_pad_ = nullptr;
  Seeker seeker_;

  struct Stream {
    Input main;
    Input side;
    std::optional<GstVideoInfo> output;  ///< Once negotiated.
    bool segment_is_pending = true;      ///< Downstream has not had the main input's latest.
    bool side_was_flushed = false;
  };
  Stream stream_;
};

}  // namespace cellmat
