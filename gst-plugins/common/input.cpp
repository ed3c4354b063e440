#include "common/input.h"

#include <cmath>
#include <string>

#include "common/caps.h"
#include "common/element.h"

namespace cellmat {
namespace {

// For streams that give neither durations nor a frame rate: a frame of 25 Hz video.
constexpr GstClockTimeDiff kGuessedDuration = 40 * GST_MSECOND;

}  // namespace

bool Arrival::is_gap() const {
  return GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP) &&
         gst_buffer_get_size(buffer.get()) == 0;
}

bool Input::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &segment_);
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
  if (info_.fps_n <= 0) return kGuessedDuration;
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

std::optional<Arrival> Input::peek(GstAggregatorPad* pad) const {
  GstBuffer* buffer = pad ? gst_aggregator_pad_peek_buffer(pad) : nullptr;
  if (!buffer) return {};
  const GstClockTimeDiff length =
      GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : frame_time();
  // Running time passes more slowly than the stream's own when it is played fast, and meets a
  // frame's end first when it is played backwards.
  const auto duration = static_cast<GstClockTimeDiff>(length / std::abs(segment_.rate));
  Arrival arrival{adopt(buffer), info_, running_time(GST_BUFFER_PTS(buffer)), duration};
  if (arrival.time && segment_.rate < 0) *arrival.time -= duration;
  if (!caps_ && !arrival.is_gap()) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                  std::string("a buffer came to ") + GST_PAD_NAME(pad) + " without usable caps");
  }
  return arrival;
}

}  // namespace cellmat
