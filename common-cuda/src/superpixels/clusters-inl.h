#pragma once

#include "matrix/spiral_search-inl.h"
#include "superpixels/centre-inl.h"
#include "superpixels/clusters.h"

namespace cellular::LANE_LAYER {

LANE_FN float mean_weight(const Density& density) {
  return static_cast<float>(get(density.total())) /
         static_cast<float>(density.width() * density.height());
}

LANE_FN void run(const ProjectSeeds& k, Item at) {
  // One pixel has no variance of its own. In squared grey levels.
  constexpr float kAssumedVariance = 100;
  const Point seed = get(k.neurons + at.x);
  const int x = seed.x >> kPointBits;
  const int y = seed.y >> kPointBits;
  // As if its superpixel had the size that the density asks for, and this colour throughout.
  const float mass = mean_weight(k.density) * k.prior.spacing * k.prior.spacing;
  const float area = mass / static_cast<float>(get(k.samples.weights.row(y) + x));
  const auto sum_of = [&](int position) {
    return area * (static_cast<float>(position) / (1 << kPointBits) - 0.5F);
  };
  Moments sums{area, mass, sum_of(seed.x), sum_of(seed.y)};
  for (int c = 0; c < kChannels; ++c) {
    const auto value = static_cast<float>(get(k.samples.colour.layer(c).row(y) + x));
    sums.colour[c] = area * value;
    sums.squares[c] = area * (value * value + kAssumedVariance);
  }
  put(k.centres + at.x, fit_centre(sums, mean_weight(k.density), k.prior));
}
CELLULAR_KERNEL(ProjectSeeds);

LANE_FN void run(const FitCentres& k, Item at) {
  const Moments sums = get(k.tallies + at.x).moments();
  if (sums.area == 0) return;
  const auto position = [&](float sum) {
    return static_cast<int>((sum / sums.area + 0.5F) * (1 << kPointBits));
  };
  put(k.neurons + at.x, {position(sums.x), position(sums.y)});
  put(k.centres + at.x, fit_centre(sums, mean_weight(k.density), k.prior));
}
CELLULAR_KERNEL(FitCentres);

LANE_FN void run(const AssignPixels& k, LabelStrip at) {
  constexpr int kRows = AssignPixels::kRows;
  at.y *= kRows;
  Array<Colours, kRows> pixels;
  Array<Shorts, kRows> least;
  Array<Shorts, kRows> winners;
  LANE_UNROLL for (int row = 0; row < kRows; ++row) {
    pixels[row] = load_colours(k.colour, at, row);
    least[row] = INT16_MAX;
    winners[row] = kNoLabel;
  }
  const Shorts columns = shared_columns(k.prior.scale, at);
  const int reach = k.prior.largest_window;
  const auto around = [&](int first, int count) {
    return Interval{(first - reach) * (1 << kPointBits),
                    ((first + count + reach) << kPointBits) - 1};
  };
  for_entries(k.cells, around(at.x, at.count), around(at.y, kRows), [&](const CellEntry& entry) {
    const Centre* const centre = k.centres + entry.index;
    const int window = get(&centre->window);
    const int x = (entry.at.x >> kPointBits) - at.x;
    const int y = (entry.at.y >> kPointBits) - at.y;
    if (max(max(-y, y - (kRows - 1)), max(-x, x - (at.count - 1))) > window) return;
    const Shorts beyond = keep(abs(Shorts::index() - x) > window, Shorts(INT16_MAX));
    const Shorts label = entry.index;
    LANE_UNROLL for (int row = 0; row < kRows; ++row) {
      const Shorts space = space_cost(centre, columns, k.prior.scale.middle_of(at.y + row));
      const Shorts cost = add_sat(colour_cost(centre, pixels[row]), add_sat(space, beyond));
      // A lower label also wins a tie.
      const auto better = cost + all_bits<int16_t>(label < winners[row]) < least[row];
      winners[row] = select(better, label, winners[row]);
      least[row] = min(least[row], cost);
    }
  });
  LANE_UNROLL for (int row = 0; row < kRows; ++row) {
    if (at.y + row < k.winners.height) store(k.winners.row(at.y + row) + at.x, winners[row]);
  }
}
CELLULAR_KERNEL(AssignPixels);

LANE_FN void run(const TallyWinners& k, Team team, NoScratch& /*scratch*/) {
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
