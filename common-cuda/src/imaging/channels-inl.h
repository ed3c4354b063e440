#pragma once

#include <cfloat>

#include "imaging/channels.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

LANE_FN uint16_t swapped_if(bool swaps, int word) {
  return static_cast<uint16_t>(swaps ? word << 8 | word >> 8 : word);
}

LANE_FN void run(const UnpackChannel& k, Item item) {
  const Channel from = k.from;
  const int width = from.first.width;
  const int first = item.x * UnpackChannel::kRun;
  const int end = min(first + UnpackChannel::kRun, width);
  const auto copy = [&](auto* to, const auto& read_value) {
    const auto value = [&](int x) { return read_value(from.first.row(item.y) + x * from.step); };
    for (int x = first; x < end; ++x) put(to + x, value(x));
    for (int i = 0; i < ChannelCopy::kMargin; ++i) {
      if (first == 0) put(to - 1 - i, value(0));
      if (end == width) put(to + width + i, value(width - 1));
    }
  };
  if (from.type == Channel::Type::byte)
    return copy(k.to.bytes.row(item.y), [](const uint8_t* at) { return get(at); });
  copy(k.to.floats.row(item.y), [&](const uint8_t* at) -> float {
    if (from.type != Channel::Type::real) {
      return swapped_if(from.type == Channel::Type::swapped_word,
                        get(reinterpret_cast<const uint16_t*>(at)));
    }
    // NaN and infinity would spoil their surroundings.
    const float value = get(reinterpret_cast<const float*>(at));
    return abs(value) <= FLT_MAX ? value : 0;
  });
}
CELLULAR_KERNEL(UnpackChannel);

LANE_FN void run(const PackChannel& k, Item item) {
  const Channel to = k.to;
  const ChannelCopy from = k.from;
  for (int x = item.x * UnpackChannel::kRun;
       x < min((item.x + 1) * UnpackChannel::kRun, to.first.width); ++x) {
    uint8_t* const at = to.first.row(item.y) + x * to.step;
    if (to.type == Channel::Type::byte) {
      put(at, get(from.bytes.row(item.y) + x));
    } else if (to.type == Channel::Type::real) {
      const float old =
          k.holes ? get(reinterpret_cast<const float*>(k.holes.row(item.y) + x * to.step)) : 0;
      put(reinterpret_cast<float*>(at),
          abs(old) <= kLargestValue ? get(from.floats.row(item.y) + x) : old);
    } else {
      const float raised = get(from.floats.row(item.y) + x) + 0.5F;  // It is never negative.
      const int word = static_cast<int>(raised);
      put(reinterpret_cast<uint16_t*>(at),
          swapped_if(to.type == Channel::Type::swapped_word, to.type == Channel::Type::high_ten_bits
                                                                 ? min(word + 32, UINT16_MAX) & ~63
                                                                 : word));
    }
  }
}
CELLULAR_KERNEL(PackChannel);

}  // namespace cellular::LANE_LAYER
