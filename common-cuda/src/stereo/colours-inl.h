// Writes and compares the colours of StereoFeatures.
#pragma once

#include "imaging/frame-inl.h"
#include "stereo/features.h"

namespace cellular::LANE_LAYER {

using StripBytes = Strip<uint8_t>::Of<uint8_t>;

LANE_FN void store_colours(const Plane<uint8_t>& colour, Strip<uint8_t> at,
                           const Rgb<Strip<uint8_t>::kWidth>& rgb) {
  constexpr int kMargin = StereoFeatures::kMargin;
  at.store(colour, rgb.red, kMargin);
  at.store(colour.layer(1), rgb.green, kMargin);
  at.store(colour.layer(2), rgb.blue, kMargin);
  at.store(colour.layer(StereoFeatures::kGrey), mean(mean(rgb.red, rgb.blue), rgb.green), kMargin);
}

/// A quarter of the largest difference between the channels of each pixel and of the one at (dx,
/// dy).
LANE_FN StripBytes colour_step(const Plane<const uint8_t>& colour, Strip<uint8_t> at, int dx,
                               int dy) {
  const auto channel = [&](int c) {
    return apart(at.load(colour.layer(c)), at.load(colour.layer(c), dx, dy));
  };
  return max(max(channel(0), channel(1)), channel(2)) >> 2;
}

}  // namespace cellular::LANE_LAYER
