#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/repeats.h"

namespace cellular::LANE_LAYER {

/// At full size, of the label in the middle of the block that starts at pixel x.
LANE_FN int disparity_of(const RepeatBlocks& blocks, int x, int block_row, int view) {
  const Plane<const int16_t> labels = blocks.tiles.labels.layer(view);
  constexpr int kMiddle = RepeatBlocks::kSide / 2;
  return get(labels.clamped_row(block_row * RepeatBlocks::kSide + kMiddle) +
             clamp((x >> RepeatBlocks::kLevel) + kMiddle, 0, labels.width - 1)) *
         (1 << RepeatBlocks::kLevel);
}

LANE_FN void run(const ScoreBlocks& k, Team block, NoScratch& /*none*/) {
  constexpr int kPixels = RepeatBlocks::kPixels;
  static_assert(ScoreBlocks::kLeastRises > RepeatBlocks::kEven, "or the scale below overflows");
  const RepeatBlocks& blocks = k.blocks;
  const int x = block.x * kPixels;
  const auto row = [&](int view, int i) {
    return k.features.grey_of(view).clamped_row(block.y * kPixels +
                                                (2 * i + 1) * kPixels / (2 * ScoreBlocks::kRows));
  };
  block.warps(1, [&](int /*only*/) {
    int rises = ScoreBlocks::kLeastRises;
    for (int i = 0; i < ScoreBlocks::kRows; ++i) {
      const auto own = load(row(0, i) + x - 2);
      rises += sum(keep((Vec<int16_t>::index() & 1) == 0,
                        convert<int16_t>(apart(own, load(row(0, i) + x + 2)))));
    }
    // Of the disparities from `highest` down.
    const auto scores = [&](int highest) {
      const int first = x - highest;
      const int width = k.features.colour.width;
      Vec<int16_t> errors = 0;
      if (first + kLanes <= -kPixels / 2 || first >= width) return errors;
      for (int i = 0; i < ScoreBlocks::kRows; ++i) {
        const uint8_t* const own = row(0, i) + x - 2;
        const uint8_t* const other = row(1, i) + first - 2;
        Array<Vec<int16_t>, kPixels / 2 + 2> gap;
        LANE_UNROLL for (int j = 0; j < kPixels / 2 + 2; ++j) {
          gap[j] = convert<int16_t>(load(other + 2 * j)) - get(own + 2 * j);
          if (j >= 2) errors += max(abs(gap[j] - gap[j - 2]) - ScoreBlocks::kNoise, 0);
        }
      }
      const auto score = mul_q15(max(rises - ScoreBlocks::kLeastRises - errors, -rises),
                                 (RepeatBlocks::kEven << 15) / rises) +
                         RepeatBlocks::kEven;
      return keep(lanes_between<int16_t>(-kPixels / 2 - first, width - first), score);
    };
    const int count = blocks.range.highest + 1 - blocks.range.lowest;
    for (int i = 0; i < count; i += kLanes) {
      store(blocks.scores.layer(block.y).row(block.x) + i,
            convert<uint8_t>(
                keep(lanes_between<int16_t>(0, count - i), scores(blocks.range.highest - i))));
    }
    const auto around = scores(disparity_of(blocks, x, block.y, 0) + RepeatBlocks::kPrecision);
    put(blocks.own_scores.row(block.y) + block.x,
        -lowest(0 - keep(lanes_between<int16_t>(0, 2 * RepeatBlocks::kPrecision + 1), around)));
  });
}
CELLULAR_KERNEL(ScoreBlocks);

LANE_FN void run(const ChooseRepeats& k, Team team, NoScratch& /*none*/) {
  const RepeatBlocks& blocks = k.blocks;
  const Plane<const uint8_t> scores = blocks.scores.layer(team.x);
  const int count = blocks.range.highest + 1 - blocks.range.lowest;
  const auto words = [](const uint8_t* bytes) { return convert<int16_t>(load(bytes)); };
  // Over the columns from `first` up to `end`.
  const auto least = [&](int first, int end, const auto& value) {
    Vec<int16_t> best = INT16_MAX;
    end = min(end, count);
    for (int i = max(first, 0); i < end; i += kLanes)
      best = min(best, select(lanes_between<int16_t>(0, end - i), value(i), INT16_MAX));
    return static_cast<int>(lowest(best));
  };
  const auto best_score = [&](int x, int first, int end) {
    return -least(first, end, [&](int i) { return 0 - words(scores.row(x) + i); });
  };
  const auto forgone = [&](int x, int best, int i) {
    return max(best - ChooseRepeats::kEqualScores - words(scores.row(x) + i), 0);
  };
  const auto path = [&](int way, int x) { return k.paths.layer(2 * team.x + way).row(x); };

  // What the best path from the left, or from the right, has paid when it reaches each block.
  team.warps(2, [&](int way) {
    for (int n = 0; n < scores.height; ++n) {
      const int x = way == 0 ? n : scores.height - 1 - n;
      const int last = way == 0 ? x - 1 : x + 1;
      const int best = n > 0 ? best_score(last, 0, count) : 0;
      const auto paid = [&](int i) {
        return select(lanes_between<int16_t>(-i, count - i),
                      words(path(way, last) + i) + forgone(last, best, i), 255);
      };
      const auto reached = [&](int i) {
        Vec<int16_t> cost = paid(i);
        LANE_UNROLL for (int step = 1; step <= ChooseRepeats::kFreeStep; ++step) cost =
            min(cost, min(paid(i - step), paid(i + step)));
        return cost;
      };
      const int cheapest = n > 0 ? least(0, count, paid) : 0;
      const auto jumped = [&](int i) {
        return paid(i) + clamp(words(scores.row(last) + i) - ChooseRepeats::kChanceScore, 0,
                               ChooseRepeats::kJump);
      };
      const int jump = n > 0 ? least(0, count, jumped) : 0;
      for (int i = 0; i < count; i += kLanes) {
        store(path(way, x) + i, convert<uint8_t>(n > 0 ? min(reached(i), jump) - cheapest : 0));
      }
      sync_lanes();
    }
  });

  team.warps(scores.height, [&](int x) {
    constexpr int kPrecision = RepeatBlocks::kPrecision;
    const int best = best_score(x, 0, count);
    const auto total = [&](int i) {
      return words(path(0, x) + i) + words(path(1, x) + i) + forgone(x, best, i);
    };
    const int cheapest = least(0, count, total);
    const int column = -least(0, count, [&](int i) {
      return select(total(i) == cheapest, 0 - i - Vec<int16_t>::index(), 1);
    });
    const int winner = blocks.range.highest - column;
    const int score = best_score(x, column - 1, column + 2);
    const auto is_beaten = [&](int disparity, int its_score) {
      const int at = blocks.range.highest - disparity;
      return score >= ChooseRepeats::kLeastScore && abs(disparity - winner) > 2 * kPrecision &&
             score + ChooseRepeats::kMostLoss >= its_score &&
             least(at - kPrecision, at + kPrecision + 1, total) >=
                 cheapest + ChooseRepeats::kLeastGain;
    };
    const int left = x * RepeatBlocks::kPixels;
    const int theirs = k.views > 1 ? disparity_of(blocks, left - winner, team.x, 1) : winner;
    const bool moves =
        is_beaten(disparity_of(blocks, left, team.x, 0), get(blocks.own_scores.row(team.x) + x)) ||
        is_beaten(theirs, score);
    const DisparityRange& range = blocks.range;
    put(blocks.tiles.found.row(team.x) + x,
        moves ? min((winner + kPrecision / 2) >> RepeatBlocks::kLevel,
                    range.highest >> RepeatBlocks::kLevel)
              : SparseMatches::kNone);
  });
}
CELLULAR_KERNEL(ChooseRepeats);

}  // namespace cellular::LANE_LAYER
