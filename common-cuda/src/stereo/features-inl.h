#pragma once

#include "imaging/frame-inl.h"
#include "stereo/colours-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const ImportView& k, Strip<uint8_t> at) {
  store_colours(k.colour, at, load_rgb(k.frame, at));
}
CELLULAR_KERNEL(ImportView);

LANE_FN void store_caps(const Plane<uint8_t>& all, Strip<uint8_t> at, StripBytes right,
                        StripBytes down) {
  const Plane<uint8_t> caps = all.layer(2 * at.layer);
  at.store(caps, keep(lanes_between<uint8_t, at.kWidth>(0, caps.width - 1 - at.x), right));
  at.store(caps.layer(1), at.y + 1 < caps.height ? down : StripBytes(0));
}

LANE_FN void run(const DescribeViews& k, Strip<uint8_t> at) {
  const Plane<const uint8_t> colour = k.features.colour_of(at.layer);
  const Plane<const uint8_t> grey = colour.layer(StereoFeatures::kGrey);
  const Plane<uint8_t> texture = k.features.texture_of(at.layer);

  const StripBytes centre = at.load(grey);
  const StripBytes darkest = sub_sat(centre, DescribeViews::kLikeLevels);
  const StripBytes brightest = add_sat(centre, DescribeViews::kLikeLevels);
  const auto offset = [&](int tap) {
    const int distance = abs(tap) == 2 ? k.radius : abs(tap) * (k.radius + 1) / 2;
    return tap < 0 ? -distance : distance;
  };
  LANE_UNROLL for (int byte = 0; byte < 3; ++byte) {
    StripBytes census = 0;
    StripBytes like = 0;
    LANE_UNROLL for (int bit = 8 * byte; bit < 8 * byte + 8; ++bit) {
      const int tap = bit < 12 ? bit : bit + 1;  // Of 5 by 5, without the centre.
      const StripBytes sample = at.load(grey, offset(tap % 5 - 2), offset(tap / 5 - 2));
      census = census + census - all_bits<uint8_t>(sample >= centre);
      like = like + like - all_bits<uint8_t>(clamp(sample, darkest, brightest) == sample);
    }
    at.store(texture.layer(byte), census);
    at.store(texture.layer(StereoFeatures::kLikeness + byte), like);
  }

  const StripBytes ahead = at.load(grey, 1);
  const StripBytes behind = at.load(grey, -1);
  at.store(texture.layer(StereoFeatures::kGradient),
           sub_sat(add_sat(sub_sat(ahead, behind), 128), sub_sat(behind, ahead)));
  store_caps(k.features.caps, at, lookup(k.cap_of_step, colour_step(colour, at, 1, 0)),
             lookup(k.cap_of_step, colour_step(colour, at, 0, 1)));
}
CELLULAR_KERNEL(DescribeViews);

LANE_FN void run(const FillCaps& k, Strip<uint8_t> at) { store_caps(k.caps, at, k.cap, k.cap); }
CELLULAR_KERNEL(FillCaps);

}  // namespace cellular::LANE_LAYER
