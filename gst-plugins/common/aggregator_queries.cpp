// How an Aggregator answers queries: always on the thread that asks.
#include <utility>

#include "common/aggregator.h"
#include "common/memory_offer.h"

namespace cellmat {
namespace {

bool answer_caps_query(GstQuery* query, Ref<GstCaps> caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_set_caps_result(query, filtered(std::move(caps), filter).get());
  return true;
}

}  // namespace

bool Aggregator::sink_query(GstAggregatorPad* pad, GstQuery* query) {
  if (sharing().answer(query)) return true;
  if (gst_query_type_get_flags(GST_QUERY_TYPE(query)) & GST_QUERY_TYPE_SERIALIZED && !catch_up(pad))
    return false;
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
      answer_caps_query(query, sink_caps(pad));
      choose_offered_memory(GST_PAD(pad), query, active_backend());
      return true;
    case GST_QUERY_ALLOCATION:
      if (pad == main_pad_ && output() == Output::meta) return ask_downstream(source_pad(), query);
      propose_pool(query, sharing());
      return true;
    case GST_QUERY_DRAIN: return pad != main_pad_ || gst_pad_peer_query(source_pad(), query);
    default: return aggregator_class().sink_query(base(), pad, query);
  }
}

// Waits until the streaming thread has dealt with all that is queued on `pad`. GstAggregator would
// queue the query itself, but a flush lets its owner free it while that thread is answering.
bool Aggregator::catch_up(GstAggregatorPad* pad) {
  return aggregator_class().sink_query_pre_queue(base(), pad, adopt(gst_query_new_drain()).get());
}

// On the streaming thread. Downstream can answer only once it has the caps.
bool Aggregator::caught_up(const GstAggregatorPad* pad) {
  if (pad != main_pad_ || output() != Output::meta) return true;
  return !gst_pad_needs_reconfigure(source_pad()) || gst_aggregator_negotiate(base());
}

bool Aggregator::source_query(GstQuery* query) {
  if (sharing().answer(query)) return true;
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS: return answer_caps_query(query, source_caps());
    case GST_QUERY_DURATION:
    case GST_QUERY_POSITION:
    case GST_QUERY_SEEKING: return gst_pad_peer_query(GST_PAD(main_pad_), query);
    default:
      if (!aggregator_class().src_query(base(), query)) return false;
      qos().observe(query);
      return true;
  }
}

}  // namespace cellmat
