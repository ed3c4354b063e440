// Finds the pixels of a camera that show no scene. It is offline, and reads the host's memory.
#pragma once

#include <span>

#include "denoise/impulses.h"
#include "runtime/arguments.h"

namespace cellular {

/// A frame to learn from.
struct Example {
  Size size;
  ChannelCopies noisy;
  ChannelCopies clean;
  bool follows;
};

using Examples = std::span<const Example>;

inline float value_at(const ChannelCopy& channel, int x, int y) {
  return channel.bytes ? static_cast<float>(channel.bytes.row(y)[x]) : channel.floats.row(y)[x];
}

/// The examples have one size. `has_moved` says for each pixel whether the scene has, and is empty
/// if there are clean frames.
std::vector<Place> stuck_in(Examples examples, int channel, const std::vector<bool>& has_moved);

}  // namespace cellular
