#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/confidence.h"
#include "stereo/occlusions.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const FindErrorCues& k, Strip<int16_t> at) {
  using Rises = Strip<int16_t>::Of<int16_t>;
  const FoundDisparities& found = k.found;
  const auto sixteenths = [&](int dx, int dy) {
    return load_replicated<at.kWidth>(found.disparity.clamped_row(at.y + dy), at.x + dx,
                                      found.disparity.width)
           << found.to_sixteenths;
  };
  // So that nothing overflows.
  constexpr int kMostRise = 1024;
  const auto rise = [&](int dx, int dy) {
    return clamp(sub_sat(sixteenths(dx, dy), sixteenths(0, 0)), -kMostRise, kMostRise);
  };
  const auto store_cue = [&](int cue, Rises value) {
    at.store(k.planes.layer(1 + cue), convert<uint8_t>(value), Regression::kMargin);
  };
  const auto dip = [&](int dx, int dy) {
    const bool has_rows = at.y >= dy && at.y + dy < k.planes.height;
    return keep(
        lanes_between<int16_t, at.kWidth>(dx - at.x, has_rows ? k.planes.width - dx - at.x : 0),
        rise(-dx, -dy) + rise(dx, dy));
  };
  const auto store_dip = [&](int cue, Rises depth) {
    store_cue(cue, (depth - ErrorCues::kLeastDip) * ErrorCues::kDipGain);
  };
  at.store(k.planes,
           convert<uint8_t>(keep(at.load(found.disparity) != FoundDisparities::kNone, Rises(255))));
  const Rises agreement =
      found.agreement ? convert<int16_t>(at.load(found.agreement)) : Rises(Agreement::kPasses);
  store_cue(ErrorCues::kUnconfirmed, keep(agreement != Agreement::kPasses, Rises(255)));
  store_cue(ErrorCues::kNearness,
            keep(agreement == Agreement::kPasses,
                 (max(abs(sixteenths(0, 0)), 0) - ErrorCues::kLeastNearness) >> 3));
  store_cue(ErrorCues::kBend, (abs(dip(1, 0)) + abs(dip(0, 1))) * ErrorCues::kBendGain);
  store_dip(ErrorCues::kDipAcross, dip(ErrorCues::kAcrossReach, 0));
  store_dip(ErrorCues::kDipDown, dip(0, ErrorCues::kDownReach));
  store_dip(ErrorCues::kOverhang,
            min(dip(0, ErrorCues::kOverhangReach), rise(0, -ErrorCues::kOverhangReach)));
}
CELLULAR_KERNEL(FindErrorCues);

}  // namespace cellular::LANE_LAYER
