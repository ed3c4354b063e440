// How an Aggregator agrees on caps with its neighbours.
#include "common/aggregator.h"

namespace cellmat {
namespace {

std::string formats_of(Output output) {
  if (output == Output::meta) return any_video_caps();
  return output == Output::raw ? gray16_caps() : picture_caps();
}

}  // namespace

Ref<GstCaps> Aggregator::sink_caps(const GstAggregatorPad* pad) const {
  const bool is_main = pad == main_pad_;
  const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(source_pad(), nullptr));
  if (is_main && output() == Output::meta) return filtered(caps_from(input_caps()), wanted.get());
  // Without its equal, the main input may hold both in one frame.
  const bool has_output_size = side_role_ == SideRole::equal ? side_pad() != nullptr : is_main;
  return has_output_size ? with_geometry_of(wanted.get(), input_caps()) : caps_from(input_caps());
}

Ref<GstCaps> Aggregator::source_caps() const { return caps_from(formats_of(output())); }

bool Aggregator::negotiate() {
  if (!stream_.main.caps()) return true;
  stream_.format.reset();
  stream_.output = output();
  const Ref<GstCaps> geometry = result_geometry(stream_.main.caps());
  stream_.likeness = geometry.get() == stream_.main.caps() ? Likeness::size : Likeness::time;
  stream_.offered = stream_.output == Output::meta
                        ? adopt(gst_caps_ref(stream_.main.caps()))
                        : with_geometry_of(geometry.get(), formats_of(stream_.output));
  if (aggregator_class().negotiate(base())) return true;
  stream_.format.reset();
  if (GST_PAD_IS_FLUSHING(source_pad())) return false;
  // GstAggregator leaves this to the source, but the source of a still image has already finished.
  throw Failure(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                "downstream does not take " + text_of(stream_.offered.get()));
}

// In downstream's order of preference. GstAggregator would take that of the pad template.
Ref<GstCaps> Aggregator::choose_output_caps() {
  const Ref<GstCaps> wanted = adopt(gst_pad_peer_query_caps(source_pad(), nullptr));
  Ref<GstCaps> offered = adopt(gst_caps_ref(stream_.offered.get()));
  if (!gst_caps_can_intersect(offered.get(), wanted.get())) return nullptr;
  if (stream_.output != Output::meta) {
    offered = preferring_memory_of(stream_.main.caps(), filtered(std::move(offered), wanted.get()));
    offered = adopt(gst_caps_fixate(offered.release()));
  }
  stream_.format = BufferFormat::of(offered.get());
  return offered;
}

}  // namespace cellmat
