#pragma once

#include "stereo/compare-inl.h"
#include "stereo/starts.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const EnlargeDisparities& k, Strip<int16_t> at) {
  const auto coarse = load_doubled<at.kWidth>(k.from.layer(at.layer).row(at.y / 2) + at.x / 2);
  at.store(k.to.layer(at.layer), clamp(coarse + coarse, k.lowest, k.highest));
}
CELLULAR_KERNEL(EnlargeDisparities);

LANE_FN void run(const ReuseLastDisparities& k, Strip<int32_t> at) {
  constexpr int kReach = ReuseLastDisparities::kReach;
  const auto change = [&](int dx, int dy) {
    return convert<int32_t>(apart(at.load(k.features.grey_of(at.layer), dx, dy),
                                  at.load(k.previous_grey.layer(at.layer), dx, dy)));
  };
  const auto fresh = convert<int32_t>(at.load_exact(k.labels.layer(at.layer)));
  const auto old = convert<int32_t>(at.load(k.previous.layer(at.layer)));
  const auto own_change = change(0, 0) + change(-kReach, 0) + change(kReach, 0) +
                          change(0, -kReach) + change(0, kReach);

  const int other = 1 - at.layer;
  const auto first =
      clamp(at.layer == 0 ? at.columns() - old : at.columns() + old, 0, k.labels.width - 1) -
      kReach;
  const auto match_change = differ4(gather4(k.features.grey_of(other).row(at.y), first),
                                    gather4(k.previous_grey.layer(other).row(at.y), first));

  const auto is_still = (own_change <= 5 * ReuseLastDisparities::kStillLevels) &
                        (match_change <= 4 * ReuseLastDisparities::kStillLevels);
  const Plane<uint8_t> penalties = k.change_penalty.layer(at.layer);
  const Strip<int32_t>::Of<int32_t> full = ReuseLastDisparities::kChangePenalty;
  const auto last = k.has_penalty ? convert<int32_t>(at.load_exact(penalties)) : full;
  const auto change_penalty =
      keep(is_still, select(abs(old - fresh) <= ReuseLastDisparities::kMostDifference, full,
                            max(last - ReuseLastDisparities::kPenaltyDecay, 0)));
  at.store(k.labels.layer(at.layer), convert<int16_t>(select(change_penalty > 0, old, fresh)));
  at.store(penalties, convert<uint8_t>(change_penalty));
}
CELLULAR_KERNEL(ReuseLastDisparities);

}  // namespace cellular::LANE_LAYER
