#pragma once

#include "imaging/frame-inl.h"
#include "stereo/colour_step-inl.h"
#include "stereo/features.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const ImportView& k, Strip<uint8_t> at) {
  constexpr int kMargin = StereoFeatures::kMargin;
  const auto rgb = load_rgb(k.frame, at);
  at.store(k.colour, rgb.red, kMargin);
  at.store(k.colour.layer(1), rgb.green, kMargin);
  at.store(k.colour.layer(2), rgb.blue, kMargin);
  at.store(k.colour.layer(StereoFeatures::kGrey), mean(mean(rgb.red, rgb.blue), rgb.green),
           kMargin);
}
CELLULAR_KERNEL(ImportView);

LANE_FN void run(const DescribeViews& k, Strip<uint8_t> at) {
  using Bytes = Strip<uint8_t>::Of<uint8_t>;
  const Plane<const uint8_t> colour = k.features.colour.layer(at.layer * StereoFeatures::kLayers);
  const Plane<const uint8_t> grey = colour.layer(StereoFeatures::kGrey);
  const Plane<uint8_t> texture = k.features.texture.layer(at.layer * StereoFeatures::kLayers);

  const Bytes centre = at.load(grey);
  const auto offset = [&](int tap) {
    const int distance = abs(tap) == 2 ? k.radius : abs(tap) * (k.radius + 1) / 2;
    return tap < 0 ? -distance : distance;
  };
  LANE_UNROLL for (int byte = 0; byte < 3; ++byte) {
    Bytes census = 0;
    LANE_UNROLL for (int bit = 8 * byte; bit < 8 * byte + 8; ++bit) {
      const int tap = bit < 12 ? bit : bit + 1;  // Of 5 by 5, without the centre.
      const Bytes sample = at.load(grey, offset(tap % 5 - 2), offset(tap / 5 - 2));
      census = census + census - all_bits<uint8_t>(sample >= centre);
    }
    at.store(texture.layer(byte), census);
  }

  const Bytes ahead = at.load(grey, 1);
  const Bytes behind = at.load(grey, -1);
  at.store(texture.layer(StereoFeatures::kGradient),
           sub_sat(add_sat(sub_sat(ahead, behind), 128), sub_sat(behind, ahead)));

  const Plane<uint8_t> caps = k.features.caps.layer(2 * at.layer);
  const auto has_right = lanes_between<uint8_t, at.kWidth>(0, grey.width - 1 - at.x);
  const Bytes down = lookup(k.cap_of_step, colour_step(colour, at, 0, 1));
  at.store(caps, keep(has_right, lookup(k.cap_of_step, colour_step(colour, at, 1, 0))));
  at.store(caps.layer(1), at.y + 1 < grey.height ? down : Bytes(0));
}
CELLULAR_KERNEL(DescribeViews);

}  // namespace cellular::LANE_LAYER
