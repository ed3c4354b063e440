// Takes a frame of any format apart into a plane for each channel, and puts it together again.
#pragma once

#include <vector>

#include "imaging/frame.h"

namespace cellular {

class Workspace;

/// Floats are worked on up to this, so that their squares stay finite.
inline constexpr float kLargestValue = 1e15F;

/// One channel of the caller's frame, whose values may lie between those of others.
struct Channel {
  enum class Type { byte, word, swapped_word, high_ten_bits, real };

  Plane<uint8_t> first;  ///< Its first value. The width counts values, and the pitch bytes.
  int step;              ///< Bytes from one value to the next.
  Type type;
};

/// A channel in scratch memory: bytes if it has those, and else floats.
struct ChannelCopy {
  static constexpr int kMargin = 2;
  Plane<uint8_t> bytes;
  Plane<float> floats;
};

/// An item of these two is a run of values.
struct UnpackChannel {
  static constexpr int kRun = 16;
  using Shape = Items<10>;
  Channel from;
  ChannelCopy to;
};

struct PackChannel {
  using Shape = Items<10>;
  ChannelCopy from;
  Channel to;
  /// If not null, floats like `to`. Those that are NaN or beyond kLargestValue are kept.
  Plane<const uint8_t> holes{};
};

/// In the order of the frame's values, or Y, U and V. A mosaic has one for each place in its square
/// of four pixels, row by row; it is grey, and at least two pixels a side.
std::vector<Channel> channels_of(const Frame& frame, bool is_mosaic = false);

ChannelCopy room_for(Workspace& workspace, const Channel& channel);
ChannelCopy unpacked(Workspace& workspace, const Channel& channel);

}  // namespace cellular
