#pragma once

#include "imaging/canvas-inl.h"
#include "stereo/delivery.h"
#include "stereo/occlusion.h"

namespace cellular::LANE_LAYER {

using Shorts = Strip<int16_t>::Of<int16_t>;

// Dark blue through cyan and yellow to dark red, for `place` from 0 to 1020.
LANE_FN Rgb<Strip<int16_t>::kWidth> rainbow(Shorts place, Mask<2, Strip<int16_t>::kWidth> lit) {
  const auto peak_at = [&](int peak) {
    return convert<uint8_t>(keep(lit, 382 - abs(place - peak)));
  };
  return {peak_at(765), peak_at(510), peak_at(255)};
}

LANE_FN void run(const DeliverDisparities& k, Strip<int16_t> at) {
  const Shorts agreement =
      k.agreement ? convert<int16_t>(at.load(k.agreement)) : Shorts(Agreement::kPasses);
  const Shorts passed = keep(agreement == Agreement::kPasses, Shorts(255));
  const auto valid = (k.keep_inconsistent ? Shorts(255) : passed) != 0;
  const Shorts found =
      clamp(at.load(k.disparity) << k.to_sixteenths, 16 * k.lowest, 16 * k.highest);
  const Shorts value = select(valid, found, 16 * (k.lowest - 1));

  if (k.pixels) at.store(k.pixels, convert<float>(value) * (1.F / 16));
  if (k.sixteenths) at.store(k.sixteenths, value);
  if (k.consistent) at.store(k.consistent, convert<uint8_t>(passed));
  if (k.encoded) {
    const auto scaled = ((convert<int32_t>(value) - 16 * k.offset) * k.scale + 8) >> 4;
    const auto grey = keep(valid, max(convert<uint16_t>(scaled), 1));
    at.store(k.encoded, with_bytes_swapped_if(k.swap_bytes, grey));
  }
  if (k.picture) {
    const float places_per_sixteenth =
        1020.F / static_cast<float>(16 * max(k.highest - k.lowest, 1));
    const auto place = convert<float>(value - 16 * k.lowest) * places_per_sixteenth;
    draw(k.picture, at, rainbow(convert<int16_t>(place), valid));
  }
}
CELLULAR_KERNEL(DeliverDisparities);

}  // namespace cellular::LANE_LAYER
