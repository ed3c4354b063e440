#pragma once

#include "denoise/components.h"
#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

/// It needs no slack, and repeats the channel's border.
LANE_FN Floats values_in(const ChannelCopy& channel, Strip<float> at) {
  const auto values = [&](const auto& plane) {
    return load_replicated<at.kWidth>(plane.clamped_row(at.y), at.x, plane.width);
  };
  return channel.bytes ? convert<float>(values(channel.bytes))
                       : clamp(values(channel.floats), -kLargestValue, kLargestValue);
}

}  // namespace cellular::LANE_LAYER
