#include "common/input.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "common/element.h"

namespace cellmat {
namespace {

// Their median is moved by neither a lost frame nor a late one.
constexpr std::size_t kStepsKept = 5;

constexpr const char* kClosingField = "cellmat-closing";

constexpr int kMain = 0;
constexpr int kSide = 1;

bool says_it_can_seek(GstPad* pad, GstFormat format) {
  const Ref<GstQuery> query = adopt(gst_query_new_seeking(format));
  gboolean seekable = FALSE;
  if (gst_pad_peer_query(pad, query.get())) {
    gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
  }
  return seekable;
}

void send(GstPad* pad, GstEvent* event, guint32 seqnum) {
  gst_event_set_seqnum(event, seqnum);
  gst_pad_send_event(pad, event);
}

// Plays the part of a source that has been sent past its end.
void flush_and_end(GstPad* pad, guint32 seqnum) {
  send(pad, gst_event_new_flush_start(), seqnum);
  GST_PAD_STREAM_LOCK(pad);
  send(pad, gst_event_new_flush_stop(TRUE), seqnum);
  send(pad, gst_event_new_eos(), seqnum);
  GST_PAD_STREAM_UNLOCK(pad);
}

}  // namespace

bool QueuedBuffer::is_gap() const {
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
  GstCaps* caps = caps_in(event);
  if (!caps || (caps_ && gst_caps_is_equal(caps, caps_.get()))) return false;
  caps_.reset();
  info_ = video_info_of(caps);
  caps_.reset(gst_caps_ref(caps));
  return true;
}

GstClockTimeDiff Input::frame_time() const {
  if (info_.fps_n <= 0) return kAssumedFrameTime;
  return gst_util_uint64_scale_int(GST_SECOND, info_.fps_d, info_.fps_n);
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

std::optional<QueuedBuffer> Input::peek(GstAggregatorPad* pad) {
  GstBuffer* buffer = pad ? gst_aggregator_pad_peek_buffer(pad) : nullptr;
  if (!buffer) return {};
  const GstClockTimeDiff length = duration_of(buffer);
  // Running time passes more slowly than the stream's own when it is played fast, and meets a
  // frame's end first when it is played backwards.
  const auto duration = static_cast<GstClockTimeDiff>(length / std::abs(segment_.rate));
  QueuedBuffer queued{adopt(buffer), info_, signed_running_time(segment_, GST_BUFFER_PTS(buffer)),
                      duration};
  queued.closes_segment = is_closed_ && queued.is_gap();
  if (queued.time && segment_.rate < 0) *queued.time -= duration;
  if (!caps_ && !queued.is_gap()) {
    throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                  std::string("a buffer came to ") + GST_PAD_NAME(pad) + " without usable caps");
  }
  return queued;
}

bool Seeker::seek(const Pads& pads, Ref<GstEvent> event) {
  const guint32 seqnum = gst_event_get_seqnum(event.get());
  if (seek_seqnum_.exchange(seqnum) == seqnum) return accepted_;  // From a second sink.
  GstFormat format;
  GstSeekFlags flags;
  gst_event_parse_seek(event.get(), nullptr, &format, &flags, nullptr, nullptr, nullptr, nullptr);

  // An input that shares its source with the other has been moved by the other's seek.
  const auto seek_input = [&](int input) {
    return flush_seqnums_[input] == seqnum ||
           gst_pad_push_event(pads[input], gst_event_ref(event.get()));
  };
  std::array<bool, 2> moved{};
  if (pads[kSide] && says_it_can_seek(pads[kMain], format)) {
    // The side input is often computed from the main one, by an element that needs to see the seek
    // before its source restarts.
    moved[kSide] = seek_input(kSide);
    moved[kMain] = seek_input(kMain);
  } else {
    moved[kMain] = seek_input(kMain);
    moved[kSide] = moved[kMain] && pads[kSide] && seek_input(kSide);
  }

  accepted_ = moved[kMain] || moved[kSide];
  if (accepted_ && (flags & GST_SEEK_FLAG_FLUSH)) {
    for (const int input : {kMain, kSide}) {
      if (pads[input] && !moved[input]) flush_and_end(pads[input], seqnum);
    }
  }
  return accepted_;
}

GstPad* Seeker::flush_started(const Pads& pads, GstPad* pad, guint32 seqnum) {
  const int input = pad == pads[kMain] ? kMain : kSide;
  const int other = kMain + kSide - input;
  flush_seqnums_[input] = seqnum;
  return seqnum == seek_seqnum_ && flush_seqnums_[other] != seqnum ? pads[other] : nullptr;
}

}  // namespace cellmat
