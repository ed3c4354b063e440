#include "common/retimer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cellmat {
namespace {

// Containers such as Matroska round times to this.
constexpr GstClockTimeDiff kRounding = GST_MSECOND;
// Lost frames are made up for by repeats. A longer gap is a pause, and stays empty.
constexpr GstClockTimeDiff kLongestFilledGap = 2 * GST_SECOND;

/// GST_CLOCK_TIME_NONE, or -1, stays.
template <class Time>
Time scaled(Time time, double factor) {
  if (time == static_cast<Time>(-1) || factor == 1) return time;
  return static_cast<Time>(std::min(std::round(static_cast<long double>(time) * factor),
                                    static_cast<long double>(G_MAXINT64)));
}

Ref<GstEvent> numbered_like(GstEvent* original, GstEvent* event) {
  gst_event_set_seqnum(event, gst_event_get_seqnum(original));
  return adopt(event);
}

/// Multiplies the times of the events that have some.
Ref<GstEvent> scaled(Ref<GstEvent> event, double factor) {
  GstEvent* const old = event.get();
  if (factor == 1) return event;
  GstFormat format{};
  switch (GST_EVENT_TYPE(old)) {
    case GST_EVENT_SEGMENT: {
      GstSegment segment;
      gst_event_copy_segment(old, &segment);
      if (segment.format != GST_FORMAT_TIME) break;
      for (guint64* time : {&segment.base, &segment.offset, &segment.start, &segment.stop,
                            &segment.time, &segment.position, &segment.duration})
        *time = scaled(*time, factor);
      return numbered_like(old, gst_event_new_segment(&segment));
    }
    case GST_EVENT_GAP: {
      GstClockTime start = 0;
      GstClockTime duration = 0;
      gst_event_parse_gap(old, &start, &duration);
      return numbered_like(old, gst_event_new_gap(scaled(start, factor), scaled(duration, factor)));
    }
    case GST_EVENT_SEEK: {
      double rate = 1;
      GstSeekFlags flags{};
      std::array<GstSeekType, 2> types{};
      std::array<gint64, 2> times{};
      gst_event_parse_seek(old, &rate, &format, &flags, types.data(), times.data(), &types[1],
                           &times[1]);
      if (format != GST_FORMAT_TIME) break;
      return numbered_like(
          old, gst_event_new_seek(rate, format, flags, types[0], scaled(times[0], factor), types[1],
                                  scaled(times[1], factor)));
    }
    case GST_EVENT_QOS: {
      GstQOSType type{};
      double proportion = 1;
      GstClockTimeDiff jitter = 0;
      GstClockTime time = 0;
      gst_event_parse_qos(old, &type, &proportion, &jitter, &time);
      time = scaled(time, factor);
      jitter = std::max(scaled(jitter, factor), -static_cast<GstClockTimeDiff>(time));
      return numbered_like(old, gst_event_new_qos(type, proportion, jitter, time));
    }
    default: break;
  }
  return event;
}

// Downstream may know nothing of a GstVideoMeta.
bool has_plain_layout(GstBuffer* frame, const GstVideoInfo& info) {
  const GstVideoMeta* const meta = gst_buffer_get_video_meta(frame);
  return meta == nullptr || (std::equal(meta->stride, meta->stride + meta->n_planes, info.stride) &&
                             std::equal(meta->offset, meta->offset + meta->n_planes, info.offset));
}

}  // namespace

GstCaps* Retimer::transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const {
  Ref<GstCaps> other = adopt(gst_caps_copy(caps));
  // Only the input's rate may vary.
  gst_caps_set_simple(other.get(), "framerate", GST_TYPE_FRACTION_RANGE,
                      direction == GST_PAD_SINK ? 1 : 0, G_MAXINT, G_MAXINT, 1, nullptr);
  return filtered(std::move(other), filter).release();
}

GstCaps* Retimer::fixate_caps(GstPadDirection direction, GstCaps* fixed, GstCaps* choices) const {
  int frames = 0;
  int seconds = 1;
  gst_structure_get_fraction(gst_caps_get_structure(fixed, 0), "framerate", &frames, &seconds);
  choices = gst_caps_make_writable(choices);
  for (guint i = 0; i < gst_caps_get_size(choices); ++i) {
    gst_structure_fixate_field_nearest_fraction(
        gst_caps_get_structure(choices, i), "framerate",
        frames > 0 ? frames : GST_SECOND / kAssumedFrameTime, frames > 0 ? seconds : 1);
  }
  return Transform::fixate_caps(direction, fixed, choices);
}

bool Retimer::sink_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    send_owed_results();
    // Otherwise the running time goes on from the last segment, at that one's speed.
    if (base()->segment.format == GST_FORMAT_UNDEFINED) speed_ = wanted_settings().number("rate");
    next_pts_ = GST_CLOCK_TIME_NONE;
  }
  return Transform::sink_event(scaled(adopt(event), 1 / speed_).release());
}

bool Retimer::src_event(GstEvent* event) {
  GstSeekFlags flags{};
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
    gst_event_parse_seek(event, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
  const double speed =
      (flags & GST_SEEK_FLAG_FLUSH) != 0 ? wanted_settings().number("rate") : speed_.load();
  return gst_pad_push_event(base()->sinkpad, scaled(qos_.observe(adopt(event)), speed).release());
}

bool Retimer::query(GstPadDirection direction, GstQuery* query) {
  if (!Transform::query(direction, query)) return false;
  if (direction != GST_PAD_SRC) return true;
  GstFormat format{};
  gint64 start = 0;
  gint64 end = 0;
  if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION) {
    gst_query_parse_duration(query, &format, &end);
    if (format == GST_FORMAT_TIME) gst_query_set_duration(query, format, scaled(end, 1 / speed_));
  } else if (GST_QUERY_TYPE(query) == GST_QUERY_SEEKING) {
    gboolean can_seek = FALSE;
    gst_query_parse_seeking(query, &format, &can_seek, &start, &end);
    if (format == GST_FORMAT_TIME) {
      gst_query_set_seeking(query, format, can_seek, scaled(start, 1 / speed_),
                            scaled(end, 1 / speed_));
    }
  }
  return true;
}

// GstBaseTransform calls this until it gives no frame.
GstFlowReturn Retimer::generate_output(GstBuffer** output) {
  Ref<GstBuffer> result;
  const GstFlowReturn flow = guard([&] {
    if (Ref<GstBuffer> input = adopt(std::exchange(base()->queued_buf, nullptr))) {
      if (const GstFlowReturn taken = take(std::move(input)); taken != GST_FLOW_OK) return taken;
    }
    if (!input_) return GST_FLOW_OK;
    const GstClockTimeDiff early = run_->later - time_of(run_->slot);
    if (early > tolerance()) {
      return make_frame(1 - std::min(static_cast<double>(early) /
                                         static_cast<double>(run_->later - run_->earlier),
                                     1.),
                        result);
    }
    Ref<GstBuffer> input = std::move(input_);
    if (early < -tolerance()) return GST_FLOW_OK;
    if (!has_plain_layout(input.get(), input_info_)) {
      const GstFlowReturn made = make_frame(1, result);
      if (result) copy_metas(input.get(), result.get(), KeptFromInput::format);
      return made;
    }
    result = writable(std::move(input));
    place_in_next_slot(result.get());
    return GST_FLOW_OK;
  });
  if (flow != GST_FLOW_OK) drop_owed_results();
  *output = result.release();
  return flow;
}

GstFlowReturn Retimer::take(Ref<GstBuffer> input) {
  const GstSegment& segment = base()->segment;
  if (is_interlaced(input.get(), input_info_)) {
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                  "the video is interlaced; put deinterlace before it");
  }
  input = writable(std::move(input));
  stamp(input.get());
  auto duration = static_cast<GstClockTimeDiff>(GST_BUFFER_DURATION(input.get()));
  GstClockTimeDiff time = played(GST_BUFFER_PTS(input.get())) - (segment.rate < 0 ? duration : 0);
  const GstVideoInfo& output = output_format_.value().video.value();
  if (run_ && time <= run_->later && !GST_BUFFER_IS_DISCONT(input.get())) return GST_FLOW_OK;
  if (run_ &&
      (time <= run_->later || run_->frames != output.fps_n || run_->seconds != output.fps_d))
    send_owed_results();
  if (is_break(segment, input.get())) follows_last_frame_ = false;
  if (drop_if_late(segment, input.get())) {
    follows_last_frame_ = false;
    if (run_) skip_slots_before(time + duration);
    return GST_FLOW_OK;
  }
  if (run_ && !follows_last_frame_) {
    // Nothing lies between this frame and the last, so it takes the nearest slot.
    const GstClockTimeDiff reach = std::min(time_of(1) - time_of(0), duration) / 2;
    const bool is_pause = time - run_->later > run_->duration + kLongestFilledGap;
    repeat_last_frame(is_pause ? run_->later + run_->duration : time - reach);
    skip_slots_before(time - reach);
    if (time_of(run_->slot) <= time + reach) time = time_of(run_->slot);
  }
  apply_settings(segment, input.get());
  update_latency(GST_BUFFER_DURATION(input.get()));

  if (!run_) {
    const GstClockTimeDiff start = std::exchange(time, time - clipped_part(input.get()));
    run_ = {time, time, time, duration, output.fps_n, output.fps_d};
    skip_slots_before(start - (time_of(1) - time_of(0)) + 2 * tolerance());
    duration += start - time;
  }
  run_->earlier = std::exchange(run_->later, time);
  run_->duration = duration;
  has_frames_between_ = time - time_of(run_->slot) > tolerance();
  input_ = std::move(input);
  return transform(input_.get(), nullptr);
}

// Gives a frame its time and its duration at the output's speed.
void Retimer::stamp(GstBuffer* input) {
  GstClockTime duration = GST_BUFFER_DURATION(input);
  if (!GST_CLOCK_TIME_IS_VALID(duration) || duration == 0) {
    duration = input_info_.fps_n > 0
                   ? gst_util_uint64_scale_int(GST_SECOND, input_info_.fps_d, input_info_.fps_n)
                   : kAssumedFrameTime;
  }
  if (!GST_CLOCK_TIME_IS_VALID(next_pts_))
    next_pts_ = base()->segment.format == GST_FORMAT_TIME ? base()->segment.start : 0;
  // Decoders of AVI files may give two frames in a row the same time.
  const bool is_repeated =
      std::exchange(last_pts_, GST_BUFFER_PTS(input)) == GST_BUFFER_PTS(input) && run_ &&
      !GST_BUFFER_IS_DISCONT(input);
  GST_BUFFER_PTS(input) = GST_BUFFER_PTS_IS_VALID(input) && !is_repeated
                              ? scaled(GST_BUFFER_PTS(input), 1 / speed_)
                              : next_pts_;
  GST_BUFFER_DURATION(input) = scaled(duration, 1 / speed_);
  next_pts_ = GST_BUFFER_PTS(input) + GST_BUFFER_DURATION(input);
}

// After a seek, a decoder cuts off what the first frame has before the segment. Slots that started
// from there would miss all the frames after it.
GstClockTimeDiff Retimer::clipped_part(GstBuffer* input) const {
  const GstSegment& segment = base()->segment;
  if (input_info_.fps_n == 0 || segment.rate < 0 || GST_BUFFER_PTS(input) != segment.start)
    return 0;
  const GstClockTime whole = scaled(
      gst_util_uint64_scale_int(GST_SECOND, input_info_.fps_d, input_info_.fps_n), 1 / speed_);
  const GstClockTimeDiff part = GST_CLOCK_DIFF(GST_BUFFER_DURATION(input), whole);
  const bool is_clipped = part > scaled(kRounding, 1 / speed_) && part <= played(segment.start);
  return is_clipped ? part : 0;
}

GstFlowReturn Retimer::make_frame(double time, Ref<GstBuffer>& output) {
  // A new frame has none of an input's metas.
  owed_.push_back(adopt(gst_buffer_new()));
  if (const GstFlowReturn flow = next_output(output); flow != GST_FLOW_OK) return flow;
  place_in_next_slot(output.get());
  Target target(output_, output.get(), output_format_.value(), memory_);
  draw(time, target.video());
  return GST_FLOW_OK;
}

void Retimer::repeat_last_frame(GstClockTimeDiff end) {
  const auto send_next = [&] {
    Ref<GstBuffer> output;
    const GstFlowReturn flow = make_frame(1, output);
    return flow == GST_FLOW_OK ? gst_pad_push(source_, output.release()) : flow;
  };
  while (time_of(run_->slot) < end - tolerance() && guard(send_next) == GST_FLOW_OK) {
  }
}

void Retimer::skip_slots_before(GstClockTimeDiff end) {
  const GstClockTimeDiff span = std::max<GstClockTimeDiff>(end - tolerance() - run_->origin, 0);
  run_->slot = std::max(run_->slot,
                        gst_util_uint64_scale_ceil(span, run_->frames, GST_SECOND * run_->seconds));
}

// The last frame lasts for its duration, within the segment.
void Retimer::send_owed_results() {
  if (run_) {
    const GstSegment& segment = base()->segment;
    const GstClockTime limit = segment.rate < 0 ? segment.start : segment.stop;
    const bool has_limit = segment.format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID(limit);
    repeat_last_frame(
        std::min(run_->later + run_->duration, has_limit ? played(limit) : G_MAXINT64));
  }
  drop_owed_results();
}

void Retimer::drop_owed_results() {
  Transform::drop_owed_results();
  run_.reset();
  input_.reset();
}

GstClockTimeDiff Retimer::played(GstClockTime pts) const {
  return static_cast<GstClockTimeDiff>(pts) * (base()->segment.rate < 0 ? -1 : 1);
}

GstClockTimeDiff Retimer::time_of(guint64 slot) const {
  return run_->origin + static_cast<GstClockTimeDiff>(
                            gst_util_uint64_scale(slot, GST_SECOND * run_->seconds, run_->frames));
}

GstClockTimeDiff Retimer::tolerance() const {
  return std::min(
      {scaled(kRounding, 1 / speed_), (time_of(1) - time_of(0)) / 4, run_->duration / 4});
}

void Retimer::place_in_next_slot(GstBuffer* output) {
  const guint64 slot = run_->slot++;
  GST_BUFFER_PTS(output) =
      base()->segment.rate < 0 ? std::max<GstClockTimeDiff>(-time_of(slot + 1), 0) : time_of(slot);
  GST_BUFFER_DTS(output) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION(output) = time_of(slot + 1) - time_of(slot);
  GST_BUFFER_OFFSET(output) = GST_BUFFER_OFFSET_END(output) = GST_BUFFER_OFFSET_NONE;
}

}  // namespace cellmat
