// Looking along a pipeline, for what no query tells.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "common/ref.h"

namespace cellmat {

/// Calls `visit` with the peer of `pad`, and then with the peers of the pads that lead on from
/// there, away from `pad`. It does not go beyond a peer for which `visit` returns false.
template <class Visit>
void walk_from(GstPad* pad, const Visit& visit) {
  using Pads = std::vector<Ref<GstPad>>;
  const auto add_peer = [](GstPad* from, gpointer data) {
    Pads& found = *static_cast<Pads*>(data);
    Ref<GstPad> peer = adopt(gst_pad_get_peer(from));
    if (peer && std::find(found.begin(), found.end(), peer) == found.end()) {
      found.push_back(std::move(peer));
    }
    return gboolean{FALSE};
  };
  Pads peers;
  add_peer(pad, &peers);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (visit(peers[i].get())) gst_pad_forward(peers[i].get(), add_peer, &peers);
  }
}

/// Whether the pad's element was made by the factory of this name.
inline bool belongs_to(GstPad* pad, std::string_view factory) {
  const Ref<GstElement> element = adopt(gst_pad_get_parent_element(pad));
  const GstElementFactory* maker = element ? gst_element_get_factory(element.get()) : nullptr;
  return maker && GST_OBJECT_NAME(maker) == factory;
}

}  // namespace cellmat
