#include "common/seeker.h"

namespace cellmat {
namespace {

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
