#include "common/memory_offer.h"

#include "common/caps.h"
#include "common/gpu.h"
#include "common/neighbours.h"

namespace cellmat {
namespace {

// A parser says these of compressed video. It is sure to be decoded to a format that the elements
// take only as 4:2:0 of up to 10 bits.
bool may_need_converting(const GstStructure* stream) {
  const auto differs = [&](const char* field, std::string_view usual) {
    const char* const value = gst_structure_get_string(stream, field);
    return value && value != usual;
  };
  constexpr guint kDeepest = 10;
  guint depth = 0;
  gst_structure_get_uint(stream, "bit-depth-luma", &depth);
  return differs("interlace-mode", "progressive") || differs("chroma-format", "4:2:0") ||
         depth > kDeepest;
}

// A decoder's query lists all that it could ever give, so the stream has to be looked at.
bool suits_the_gpu(GstPad* pad) {
  bool suits = true;
  walk_from(pad, [&](GstPad* source) {
    if (belongs_to(source, "cudaupload")) return false;
    const Ref<GstCaps> caps = adopt(gst_pad_get_current_caps(source));
    suits = suits && !(caps && may_need_converting(gst_caps_get_structure(caps.get(), 0)));
    return suits;
  });
  return suits;
}

}  // namespace

void choose_offered_memory(GstPad* pad, GstQuery* answered, cellular::Backend backend) {
  GstCaps* answer = nullptr;
  gst_query_parse_caps_result(answered, &answer);
  const Ref<GstCaps> on_gpu = part_of(answer, true);
  Ref<GstCaps> on_host = part_of(answer, false);
  if (gst_caps_is_empty(on_gpu.get()) || gst_caps_is_empty(on_host.get())) return;

  if (backend == cellular::Backend::cuda && suits_the_gpu(pad)) {
    // Even against the filter's order: cudaupload lists system memory first.
    gst_caps_append(on_gpu.get(), on_host.release());
    return gst_query_set_caps_result(answered, on_gpu.get());
  }
  if (has_cuda_driver()) {
    // A stopped element is asked only whether it can be linked.
    if (backend == cellular::Backend::automatic) return;
    if (gst_caps_is_empty(adopt(gst_pad_peer_query_caps(pad, on_host.get())).get())) return;
  }
  gst_query_set_caps_result(answered, on_host.get());
}

}  // namespace cellmat
