#include "common/input.h"

#include <cmath>
#include <string>

#include "common/caps.h"
#include "common/element.h"

namespace cellmat {
namespace {

// For streams that give neither durations nor a frame rate: a frame of 25 Hz video.
constexpr GstClockTimeDiff kGuessedDuration = 40 * GST_MSECOND;

GstClockTimeDiff duration_of(const GstBuffer* buffer, const GstVideoInfo& info) {
  if (GST_BUFFER_DURATION_IS_VALID(buffer)) return GST_BUFFER_DURATION(buffer);
  if (info.fps_n > 0) return gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n);
  return kGuessedDuration;
}

}  // namespace

bool Arrival::is_gap() const {
  return GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP) &&
         gst_buffer_get_size(buffer.get()) == 0;
}

void Input::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &segment_);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    caps_.reset();
    info_ = video_info_of(caps);
    caps_.reset(gst_caps_ref(caps));
  }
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
  // Running time passes more slowly than the stream's own when it is played fast.
  const auto duration =
      static_cast<GstClockTimeDiff>(duration_of(buffer, info_) / std::abs(segment_.rate));
  Arrival arrival{adopt(buffer), info_, running_time(GST_BUFFER_PTS(buffer)), duration};
  if (!caps_ && !arrival.is_gap()) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                  std::string("a buffer came to ") + GST_PAD_NAME(pad) + " without usable caps");
  }
  return arrival;
}

}  // namespace cellmat
