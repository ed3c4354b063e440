// Looking along a pipeline, for what no query tells.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <string_view>

namespace cellmat {

/// Calls `visit` with the peer of `pad`, and then with the peers of the pads that lead on from
/// there, away from `pad`. It does not go beyond a peer for which `visit` returns false.
void walk_from(GstPad* pad, const std::function<bool(GstPad* peer)>& visit);

/// Whether the pad's element was made by the factory of this name.
bool belongs_to(GstPad* pad, std::string_view factory);

}  // namespace cellmat
