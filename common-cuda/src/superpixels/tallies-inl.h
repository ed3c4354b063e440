#pragma once

#include "superpixels/spans-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const TallyWinners& k, Team team, TallyWinners::NoScratch& /*scratch*/) {
  team.items(k.count, [&](int i) { put(k.tallies + i, {}); });
  for_spans(team, k.winners, [&](Span span) {
    for (int x = span.x; x < span.x + span.count; ++x) {
      const int winner = get(k.winners.row(span.y) + x);
      if (winner != kNoLabel) add_pixel(k.tallies + winner, k.samples, x, span.y);
    }
  });
}
CELLULAR_KERNEL(TallyWinners);

}  // namespace cellular::LANE_LAYER
