#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/starts.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const EnlargeDisparities& k, Strip<int16_t> at) {
  const auto coarse = load_doubled<at.kWidth>(k.from.layer(at.layer).row(at.y / 2) + at.x / 2);
  at.store(k.to.layer(at.layer), clamp(coarse + coarse, k.lowest, k.highest));
}
CELLULAR_KERNEL(EnlargeDisparities);

LANE_FN void run(const RecallDisparities& k, Strip<int16_t> at) {
  constexpr int kReach = RecallDisparities::kReach;
  const Plane<const uint8_t> grey = k.features.colour_of(at.layer).layer(StereoFeatures::kGrey);
  const auto change = [&](int dx, int dy) {
    return convert<int16_t>(
        apart(at.load(grey, dx, dy), at.load(k.previous_grey.layer(at.layer), dx, dy)));
  };
  const auto is_still = change(0, 0) + change(-kReach, 0) + change(kReach, 0) + change(0, -kReach) +
                            change(0, kReach) <=
                        RecallDisparities::kStillLevels;
  const auto fresh = at.load_exact(k.labels.layer(at.layer));
  const auto old = at.load(k.previous.layer(at.layer));
  at.store(k.labels.layer(at.layer), select(is_still | (abs(old - fresh) <= 1), old, fresh));
  at.store(k.loyalty.layer(at.layer),
           convert<uint8_t>(all_bits<int16_t>(is_still) & RecallDisparities::kLoyalty));
}
CELLULAR_KERNEL(RecallDisparities);

}  // namespace cellular::LANE_LAYER
