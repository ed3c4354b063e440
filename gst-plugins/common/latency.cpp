#include "common/latency.h"

#include <algorithm>

namespace cellmat {

void Latency::update(GstElement* element, int frames, const GstVideoInfo& info,
                     GstClockTime buffer_duration) {
  GstClockTime time = 0;
  if (info.fps_n > 0) {
    time = gst_util_uint64_scale_int_ceil(frames * GST_SECOND, info.fps_d, info.fps_n);
  } else {
    // It only grows, since each change makes the whole pipeline work out its latency again.
    if (GST_CLOCK_TIME_IS_VALID(buffer_duration)) {
      longest_frame_ = std::max(longest_frame_, buffer_duration);
    }
    time = frames * (longest_frame_ > 0 ? longest_frame_ : kAssumedFrameTime);
  }
  if (time_.exchange(time) != time) {
    gst_element_post_message(element, gst_message_new_latency(GST_OBJECT(element)));
  }
}

void add_latency(GstQuery* query, GstClockTime time) {
  gboolean is_live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &is_live, &least, &most);
  gst_query_set_latency(query, is_live, least + time,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + time : most);
}

void Latency::reset() {
  time_ = 0;
  longest_frame_ = 0;
}

}  // namespace cellmat
