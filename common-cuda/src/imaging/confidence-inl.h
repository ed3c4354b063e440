#pragma once

#include "imaging/confidence.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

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
  LANE_UNROLL for (int cue = 0; cue < Regression::kCues; ++cue) {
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
  at.store(k.confidence,
           convert<uint8_t>(convert<float>(at.load_exact(k.confidence)) / (odds + 1) + 0.5F));
}
CELLULAR_KERNEL(WeighConfidence);

}  // namespace cellular::LANE_LAYER
