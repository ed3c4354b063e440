#pragma once

#include "imaging/frame-inl.h"

namespace cellular::LANE_LAYER {

/// Writes a strip of a picture.
template <class Widest, int N>
LANE_FN void draw(const Canvas& canvas, Strip<Widest> at, const Rgb<N>& rgb) {
  using Channel = Vec<uint8_t, N>;
  const Packing& packing = canvas.packing;
  uint8_t* const to = canvas.pixels.row(at.y) + at.x * packing.values;
  const Channel first = packing.blue_first ? rgb.blue : rgb.red;
  const Channel last = packing.blue_first ? rgb.red : rgb.blue;
  if (packing.values == 3) {
    store_interleaved(to, Array<Channel, 3>{first, rgb.green, last}, at.count);
  } else if (packing.pad_first) {
    store_interleaved(to, Array<Channel, 4>{255, first, rgb.green, last}, at.count);
  } else {
    store_interleaved(to, Array<Channel, 4>{first, rgb.green, last, 255}, at.count);
  }
}

}  // namespace cellular::LANE_LAYER
