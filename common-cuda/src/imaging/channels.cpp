#include "imaging/channels.h"

#include "runtime/workspace.h"

namespace cellular {
namespace {

using Layout = Frame::Layout;

/// Where a format keeps a channel.
struct ChannelPlace {
  int plane;
  int first;  ///< In values, as is the step.
  int step;
  bool is_chroma;
};

std::vector<ChannelPlace> places_of(const Frame& frame) {
  switch (frame.layout) {
    case Layout::gray8: return {{0, 0, 1, false}};
    case Layout::planar: return {{0, 0, 1, false}, {1, 0, 1, true}, {2, 0, 1, true}};
    case Layout::semi_planar: return {{0, 0, 1, false}, {1, 0, 2, true}, {1, 1, 2, true}};
    case Layout::yuyv: return {{0, 0, 2, false}, {0, 1, 4, true}, {0, 3, 4, true}};
    case Layout::uyvy: return {{0, 1, 2, false}, {0, 0, 4, true}, {0, 2, 4, true}};
    default: break;
  }
  std::vector<ChannelPlace> all(frame.packing.values);
  for (int i = 0; i < frame.packing.values; ++i) all[i] = {0, i, frame.packing.values, false};
  return all;
}

Channel channel_in(const Frame& frame, const ChannelPlace& place) {
  using enum Channel::Type;
  Channel::Type type = frame.swaps_bytes ? swapped_word : word;
  if (frame.layout == Layout::floats) type = real;
  if (frame.has_ten_bits && frame.layout == Layout::semi_planar) type = high_ten_bits;
  if (!frame.is_deep() && !frame.has_ten_bits) type = byte;
  const int bytes = type == byte ? 1 : type == real ? 4 : 2;
  const Plane<const uint8_t>& plane = frame.planes[place.plane];
  // Two lumas share their place in a plane with a pair of chromas.
  const int width = plane.width * (place.step == 2 && !place.is_chroma ? 2 : 1);
  return {
      {const_cast<uint8_t*>(plane.data) + place.first * bytes, width, plane.height, plane.pitch},
      place.step * bytes,
      type};
}

}  // namespace

std::vector<Channel> channels_of(const Frame& frame, bool is_mosaic) {
  std::vector<Channel> channels;
  for (const ChannelPlace& place : places_of(frame)) channels.push_back(channel_in(frame, place));
  if (!is_mosaic) return channels;
  const auto [whole, step, type] = channels.front();
  channels.clear();
  for (int i = 0; i < 4; ++i) {
    channels.push_back({{whole.row(i / 2) + i % 2 * step, ceil_div(whole.width - i % 2, 2),
                         ceil_div(whole.height - i / 2, 2), 2 * whole.pitch},
                        2 * step,
                        type});
  }
  return channels;
}

ChannelCopy room_for(Workspace& workspace, const Channel& channel) {
  if (channel.type == Channel::Type::byte)
    return {workspace.plane<uint8_t>(grid_of(channel.first)), {}};
  return {{}, workspace.plane<float>(grid_of(channel.first))};
}

ChannelCopy unpacked(Workspace& workspace, const Channel& channel) {
  const ChannelCopy copy = room_for(workspace, channel);
  workspace.executor().launch(UnpackChannel{channel, copy},
                              runs_of(channel.first, UnpackChannel::kRun));
  return copy;
}

}  // namespace cellular
