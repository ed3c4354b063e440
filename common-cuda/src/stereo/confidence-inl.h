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
    at.store(k.cues.layer(cue), convert<uint8_t>(value), ErrorCues::kMargin);
  };
  const auto dip = [&](int dx, int dy) {
    const bool has_rows = at.y >= dy && at.y + dy < k.cues.height;
    return keep(
        lanes_between<int16_t, at.kWidth>(dx - at.x, has_rows ? k.cues.width - dx - at.x : 0),
        rise(-dx, -dy) + rise(dx, dy));
  };
  const auto store_dip = [&](int cue, Rises depth) {
    store_cue(cue, (depth - ErrorCues::kLeastDip) * ErrorCues::kDipGain);
  };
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

LANE_FN Strip<float>::Of<float> log_odds_of_error(const ErrorOdds& odds, Strip<float> at) {
  Strip<float>::Of<float> total = odds.bias;
  if (odds.smaller) {
    const auto across = [&](int y) {
      const auto beside = [&](int dx) {
        return load_doubled<at.kWidth>(odds.smaller.clamped_row(y) + at.x / 2 + dx);
      };
      return beside(0) * 3 + select((at.columns() & 1) == 0, beside(-1), beside(1));
    };
    total = (across(at.y / 2) * 3 + across(at.y / 2 + at.y % 2 * 2 - 1)) * (1.F / 16);
  }
  LANE_UNROLL for (int cue = 0; cue < ErrorCues::kCount; ++cue) {
    total += square_root(convert<float>(at.load(odds.cues.layer(cue)))) * odds.weights[cue];
  }
  return total;
}

LANE_FN void run(const SumErrorOdds& k, Strip<float> at) {
  at.store(k.sum, log_odds_of_error(k.odds, at), 1);
}
CELLULAR_KERNEL(SumErrorOdds);

LANE_FN void run(const WeighConfidence& k, Strip<float> at) {
  // The exponential, as (1 + x / 256)^256.
  auto odds = clamp(log_odds_of_error(k.odds, at), -16, 16) * (1.F / 256) + 1;
  LANE_UNROLL for (int i = 0; i < 8; ++i) odds *= odds;
  const auto has_disparity = convert<int32_t>(at.load(k.disparity)) != FoundDisparities::kNone;
  at.store(k.confidence, convert<uint8_t>(keep(has_disparity, 255 / (odds + 1) + 0.5F)));
}
CELLULAR_KERNEL(WeighConfidence);

}  // namespace cellular::LANE_LAYER
