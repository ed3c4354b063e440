// The base of an element that gives video another frame rate or speed. The rate comes from the
// caps, and the speed from the property `rate`, which the element declares.
#pragma once

#include "common/transform.h"

namespace cellmat {

/// Output times are evenly spaced from a segment's first frame; each is a slot. Segments, frames
/// and gaps are brought to the output's speed as they come in, so all else sees only that.
class Retimer : public Transform {
 protected:
  /// Makes a frame at `time`, from 0 at the frame before the last that `process` got to 1 at that.
  virtual void draw(double time, const Frame& result) = 0;
  /// For `process`: whether `draw` will be asked for a time below 1.
  bool has_frames_between() const { return has_frames_between_; }

 private:
  int delay() const override { return 1; }
  GstCaps* transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const override;
  GstCaps* fixate_caps(GstPadDirection direction, GstCaps* fixed, GstCaps* choices) const override;
  bool sink_event(GstEvent* event) override;
  bool src_event(GstEvent* event) override;
  bool query(GstPadDirection direction, GstQuery* query) override;
  GstFlowReturn generate_output(GstBuffer** output) override;
  void send_owed_results() override;
  void drop_owed_results() override;

  GstFlowReturn take(Ref<GstBuffer> input);
  void stamp(GstBuffer* input);
  GstClockTimeDiff clipped_part(GstBuffer* input) const;
  GstFlowReturn make_frame(double time, Ref<GstBuffer>& output);
  void repeat_last_frame(GstClockTimeDiff end);
  void skip_slots_before(GstClockTimeDiff end);

  /// Times are counted in the direction of play from here on: negated if that is backwards.
  GstClockTimeDiff played(GstClockTime pts) const;
  GstClockTimeDiff time_of(guint64 slot) const;
  GstClockTimeDiff tolerance() const;
  void place_in_next_slot(GstBuffer* output);

  struct Run {
    GstClockTimeDiff origin;
    GstClockTimeDiff earlier;  ///< The times of the last two frames.
    GstClockTimeDiff later;
    GstClockTimeDiff duration;  ///< Of the later one.
    int frames;                 ///< In `seconds`.
    int seconds;
    guint64 slot = 0;  ///< The next one.
  };
  std::optional<Run> run_;
  Ref<GstBuffer> input_;  ///< Until the slots up to its time are filled.
  bool has_frames_between_ = false;
  GstClockTime next_pts_ = 0;      ///< For a frame that has none.
  GstClockTime last_pts_ = 0;      ///< As it came.
  std::atomic<double> speed_ = 1;  ///< Of this segment.
};

}  // namespace cellmat
