#include "common/input.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "common/caps.h"
#include "common/failure.h"
#include "common/latency.h"

namespace cellmat {
namespace {

// Their median is moved by neither a lost frame nor a late one.
constexpr std::size_t kStepsKept = 5;

constexpr const char* kClosingField = "cellmat-closing";

}  // namespace

bool Arrival::is_gap() const {
  return GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP) &&
         gst_buffer_get_size(buffer.get()) == 0;
}

GstEvent* Input::new_closing_gap() {
  GstEvent* gap = gst_event_new_gap(0, GST_CLOCK_TIME_NONE);
  gst_structure_set(gst_event_writable_structure(gap), kClosingField, G_TYPE_BOOLEAN, TRUE,
                    nullptr);
  return gap;
}

bool Input::observe(GstEvent* event) {
  is_closed_ = GST_EVENT_TYPE(event) == GST_EVENT_GAP &&
               gst_structure_has_field(gst_event_get_structure(event), kClosingField);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment(event, &segment_);
    seek_number_ = gst_event_get_seqnum(event);
    last_pts_ = GST_CLOCK_TIME_NONE;
  }
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return false;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  if (caps_ && gst_caps_is_equal(caps, caps_.get())) return false;
  caps_.reset();
  info_ = video_info_of(caps);
  caps_.reset(gst_caps_ref(caps));
  return true;
}

GstClockTimeDiff Input::frame_time() const {
  if (info_.fps_n <= 0) return kAssumedFrameTime;
  return gst_util_uint64_scale_int(GST_SECOND, info_.fps_d, info_.fps_n);
}

std::optional<GstClockTimeDiff> Input::running_time(GstClockTime timestamp) const {
  if (segment_.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(timestamp)) return {};
  guint64 magnitude = 0;
  const int sign =
      gst_segment_to_running_time_full(&segment_, GST_FORMAT_TIME, timestamp, &magnitude);
  if (sign == 0) return {};
  return sign * static_cast<GstClockTimeDiff>(magnitude);
}

GstClockTimeDiff Input::duration_of(const GstBuffer* buffer) {
  if (GST_BUFFER_DURATION_IS_VALID(buffer)) return GST_BUFFER_DURATION(buffer);
  if (info_.fps_n > 0) return frame_time();
  const GstClockTime pts = GST_BUFFER_PTS(buffer);
  const GstClockTime last = std::exchange(last_pts_, pts);
  if (GST_CLOCK_TIME_IS_VALID(pts) && GST_CLOCK_TIME_IS_VALID(last) && pts != last) {
    if (steps_.size() == kStepsKept) steps_.erase(steps_.begin());
    steps_.push_back(std::abs(GST_CLOCK_DIFF(last, pts)));
  }
  std::vector<GstClockTimeDiff> sorted = steps_;
  std::sort(sorted.begin(), sorted.end());
  return sorted.empty() ? frame_time() : sorted[(sorted.size() - 1) / 2];
}

std::optional<Arrival> Input::peek(GstAggregatorPad* pad) {
  GstBuffer* buffer = pad ? gst_aggregator_pad_peek_buffer(pad) : nullptr;
  if (!buffer) return {};
  const GstClockTimeDiff length = duration_of(buffer);
  // Running time passes more slowly than the stream's own when it is played fast, and meets a
  // frame's end first when it is played backwards.
  const auto duration = static_cast<GstClockTimeDiff>(length / std::abs(segment_.rate));
  Arrival arrival{adopt(buffer), info_, running_time(GST_BUFFER_PTS(buffer)), duration};
  arrival.closes_segment = is_closed_ && arrival.is_gap();
  if (arrival.time && segment_.rate < 0) *arrival.time -= duration;
  if (!caps_ && !arrival.is_gap()) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                  std::string("a buffer came to ") + GST_PAD_NAME(pad) + " without usable caps");
  }
  return arrival;
}

}  // namespace cellmat
