// Stereo's kernels around its search, against their definitions.
#include <algorithm>

#include "stereo/delivery.h"
#include "stereo/energies.h"
#include "stereo/finishing.h"
#include "stereo/repeats.h"
#include "stereo/starts.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{83, 37};

TEST(StereoSteps, EveryEdgeWithinTheImageGetsTheCap) {
  const auto expected = computed<uint8_t>(kSize, 4, [](int x, int y, int layer) {
    return (layer % 2 == 0 ? x + 1 < kSize.width : y + 1 < kSize.height) ? 9 : 0;
  });
  for (Bench& on : benches()) {
    const Plane<uint8_t> caps = on.blank<uint8_t>(kSize, 4);
    on.launch(FillCaps{caps, 9}, kSize, 2);
    EXPECT_TRUE(on.holds(caps, expected));
  }
}

TEST(StereoSteps, AnEdgesCapFollowsItsStepWhichCountsForMoreInTheDark) {
  const auto colour = uniform<uint8_t>(kSize, 8, 10, 50, 19);
  const auto gain = [](int sixteenth) { return 40 - 7 * sixteenth; };
  const auto expected = computed<uint8_t>(kSize, 4, [&](int x, int y, int layer) {
    const int dy = layer % 2;
    const auto at = [&](int i, int c) {
      return colour.clamped(x + i * (1 - dy), y + i * dy, layer / 2 * 4 + c);
    };
    int step = dy == 0 ? ceil_div(3 * abs(at(2, 3) - at(-1, 3)), 4) : 0;
    for (int c = 0; c < 3; ++c) step = std::max(step, abs(at(1, c) - at(0, c)));
    const bool leaves = dy == 0 ? x + 1 == kSize.width : y + 1 == kSize.height;
    return leaves ? 0 : 50 + 50 * dy + std::min(step * gain(at(0, 3) / 16) / 64, 15);
  });
  for (Bench& on : benches()) {
    const DescribeViews describe{
        {on.plane(colour), on.blank<uint8_t>(kSize, 14), on.blank<uint8_t>(kSize, 4)},
        2,
        ByteTable::of([](int step) { return 50 + step; }),
        ByteTable::of([](int step) { return 100 + step; }),
        ByteTable::of(gain)};
    on.launch(describe, kSize, 2);
    EXPECT_TRUE(on.holds(describe.features.caps, expected));
  }
}

TEST(StereoSteps, AHintIsTheLowestDisparityWithTheLeastDifferenceInColour) {
  const auto colour = uniform<uint8_t>(kSize, 8, 0, 255, 1);
  const auto expected = computed<int16_t>(kSize, 2, [&](int x, int y, int view) {
    std::pair best{255, -270};
    for (int d = -270; d <= 9; ++d) {
      const int match = view == 0 ? x - d : x + d;
      if (match < 0 || match >= kSize.width) continue;
      int cost = 0;
      for (int c = 0; c < 3; ++c)
        cost += abs(colour.at(x, y, 4 * view + c) - colour.at(match, y, 4 - 4 * view + c));
      best = std::min(best, {cost, d});
    }
    return best.second;
  });
  for (Bench& on : benches()) {
    const Plane<int16_t> hints = on.blank<int16_t>(kSize, 2);
    on.launch(HintDisparities{{on.plane(colour), {}, {}}, hints, -270, 9}, kSize, 2);
    EXPECT_TRUE(on.holds(hints, expected));
  }
}

TEST(StereoSteps, EnlargingDoublesEachLabelWithinTheRangeAndPaddingRepeatsTheEnds) {
  const auto coarse = uniform<int16_t>({42, 19}, 2, -9, 9, 2);
  const auto fine = computed<int16_t>(kSize, 2, [&](int x, int y, int view) {
    return std::clamp(2 * coarse.at(x / 2, y / 2, view), -5, 13);
  });
  constexpr Size kPadded{kSize.width + 2 * kDisparityMargin, kSize.height};
  for (Bench& on : benches()) {
    const Plane<int16_t> to = on.blank<int16_t>(kSize, 2);
    on.launch(EnlargeDisparities{on.plane(coarse), to, -5, 13}, kSize, 2);
    EXPECT_TRUE(on.holds(to, fine));
    on.launch(PadDisparities{to}, {kSize.height, 1});
    EXPECT_TRUE(on.holds(
        Plane<int16_t>{to.data - kDisparityMargin, kPadded.width, kPadded.height, to.pitch},
        computed<int16_t>(
            kPadded, 1, [&](int x, int y, int) { return fine.clamped(x - kDisparityMargin, y); })));
  }
}

TEST(StereoSteps, AStillPixelKeepsItsLastLabelUntilItsPenaltyRunsOut) {
  const auto colour = uniform<uint8_t>(kSize, 8, 100, 116, 3);
  const auto last_grey = uniform<uint8_t>(kSize, 2, 100, 116, 4);
  const auto last = uniform<int16_t>(kSize, 2, -2, 8, 5);
  const auto fresh = uniform<int16_t>(kSize, 2, -2, 8, 6);
  const auto last_penalty = uniform<uint8_t>(kSize, 2, 0, 4, 7);
  const auto penalty = computed<uint8_t>(kSize, 2, [&](int x, int y, int view) {
    const auto change = [&](int at_x, int at_y, int of) {
      return abs(colour.clamped(at_x, at_y, 4 * of + 3) - last_grey.clamped(at_x, at_y, of));
    };
    const int label = last.at(x, y, view);
    const int match = std::clamp(view == 0 ? x - label : x + label, 0, kSize.width - 1);
    int here = 0;
    int there = 0;
    for (const auto [dx, dy] : {Position{0, 0}, {-2, 0}, {2, 0}, {0, -2}, {0, 2}})
      here += change(x + dx, y + dy, view);
    for (int dx = -2; dx < 2; ++dx) there += change(match + dx, y, 1 - view);
    if (here > 5 * 6 || there > 4 * 6) return 0;
    return abs(label - fresh.at(x, y, view)) <= 2 ? 4
                                                  : std::max(last_penalty.at(x, y, view) - 2, 0);
  });
  const auto labels = computed<int16_t>(kSize, 2, [&](int x, int y, int view) {
    return (penalty.at(x, y, view) > 0 ? last : fresh).at(x, y, view);
  });
  for (Bench& on : benches()) {
    const ReuseLastDisparities kernel{{on.plane(colour), {}, {}},
                                      on.plane(last_grey),
                                      on.plane(last),
                                      on.plane(fresh),
                                      on.plane(last_penalty),
                                      true};
    on.launch(kernel, kSize, 2);
    EXPECT_TRUE(on.holds(kernel.change_penalty, penalty));
    EXPECT_TRUE(on.holds(kernel.labels, labels));
  }
}

TEST(StereoSteps, AStillPixelWithinOneOfItsLastDisparityTakesTheMean) {
  const auto now = uniform<int16_t>(kSize, 1, -20, 20, 8);
  const auto last = uniform<int16_t>(kSize, 1, -20, 20, 9);
  const auto penalty = uniform<uint8_t>(kSize, 1, 0, 2, 10);
  const auto expected = computed<int16_t>(kSize, 1, [&](int x, int y, int) {
    const int back = last.at(x, y) - now.at(x, y);
    return now.at(x, y) + (penalty.at(x, y) > 0 && abs(back) <= 16 ? back / 2 : 0);
  });
  for (Bench& on : benches()) {
    const Plane<int16_t> steadied = on.plane(last);
    on.launch(SteadyFractions{on.plane(now), on.plane(penalty), steadied}, kSize);
    EXPECT_TRUE(on.holds(steadied, expected));
  }
}

class StereoDelivery : public ::testing::Test {
 protected:
  FoundDisparities found_on(Bench& on) const {
    return {on.plane(sixteenths_), 0, on.plane(agreement_), {-2, 20}, kMostEncoded};
  }
  bool agrees(int x, int y) const { return agreement_.at(x, y) == Agreement::kPasses; }
  bool is_above(int x, int y) const { return sixteenths_.at(x, y) > 320 + 24; }
  bool is_below(int x, int y) const { return sixteenths_.at(x, y) < -32 - 24; }
  bool is_valid(int x, int y) const { return agrees(x, y) && !is_above(x, y) && !is_below(x, y); }
  int in_range(int x, int y) const { return std::clamp<int>(sixteenths_.at(x, y), -32, 320); }

  static constexpr int kMostEncoded = 200;
  Pixels<int16_t> sixteenths_ = uniform<int16_t>(kSize, 1, -100, 400, 11);
  Pixels<uint8_t> agreement_ = uniform<uint8_t>(kSize, 1, 0, 1, 12, Agreement::kPasses);
};

TEST_F(StereoDelivery, TheTallyCountsEachKindOfPixelAndBinsASample) {
  std::vector<int32_t> expected(DisparityTally::kCounts);
  for (const auto [x, y] : positions(kSize)) {
    if (!agrees(x, y)) continue;
    ++expected[is_above(x, y)   ? DisparityTally::kAbove
               : is_below(x, y) ? DisparityTally::kBelow
                                : DisparityTally::kWithin];
    if (in_range(x, y) > kMostEncoded) ++expected[DisparityTally::kUnencoded];
    const int whole = sixteenths_.at(x, y) >> 4;
    if (x % 4 == 0 && y % 4 == 0 && whole >= -2 && whole <= 20)
      ++expected[DisparityTally::kFirstBin + (whole + 2) / 4];
  }
  for (Bench& on : benches()) {
    auto* const tally = on.workspace.filled<DisparityTally>(1);
    on.launch(TallyDisparities{found_on(on), tally}, {2, 1});
    EXPECT_EQ(download(*on.executor, &tally->counts[0], expected.size()), expected) << on.name;
  }
}

TEST_F(StereoDelivery, EachFormHoldsTheDisparityOrItsMarkForAnInvalidOne) {
  const auto form = [&](const auto& valid, double invalid) {
    return computed<double>(kSize, 1, [&](int x, int y, int) {
      return is_valid(x, y) ? valid(in_range(x, y)) : invalid;
    });
  };
  for (Bench& on : benches()) {
    const DeliverDisparities kernel{found_on(on),
                                    {false},
                                    nullptr,
                                    on.blank<float>(kSize),
                                    on.blank<int16_t>(kSize),
                                    on.blank<uint16_t>(kSize),
                                    -1,
                                    100,
                                    false,
                                    on.blank<uint8_t>(kSize),
                                    {}};
    on.launch(kernel, kSize);
    EXPECT_TRUE(on.holds(kernel.sixteenths, form([](int d) { return d; }, -48)));
    EXPECT_TRUE(on.holds(kernel.pixels, form([](int d) { return d / 16.; }, -3)));
    EXPECT_TRUE(on.holds(kernel.consistent, form([](int) { return 255; }, 0)));
    EXPECT_TRUE(
        on.holds(kernel.encoded, form(
                                     [](int d) {
                                       return d > kMostEncoded
                                                  ? 0
                                                  : std::max(std::round((d / 16. + 1) * 100), 1.);
                                     },
                                     0)));
  }
}

TEST(StereoSteps, TheRangeHoldsAllButOneSampleInAThousandAndShrinksOnlyAtANewScene) {
  for (const int outliers : {3, 4}) {
    std::vector<int> samples = uniform<int>({3000, 1}, 1, 0, 70, 13).values;
    samples.insert(samples.end(), outliers, 500);
    std::ranges::sort(samples);
    const int needed = round_up(samples[samples.size() - 1 - samples.size() / 1000] + 1, 16);
    DisparityTally tally{};
    for (const int d : samples) ++tally.counts[DisparityTally::kFirstBin + d / 4];
    for (Bench& on : benches()) {
      // Half of the scene is beyond the second scale, and it needs little of the third.
      for (const int scale : {96, 16, 2000}) {
        auto* const range = on.array<FoundRange>({{112, scale}});
        on.launch(FindRange{on.array<DisparityTally>({tally}), range, true});
        const FoundRange found = on.executor->download(range);
        EXPECT_EQ(found.count, scale == 96 ? std::max(needed, 112) : needed) << on.name;
        EXPECT_EQ(found.picture, scale == 96 ? scale : needed) << on.name;
      }
    }
  }
}

constexpr DisparityRange kRepeatRange{-3, 40};
constexpr Size kBlocks{9, 8};
constexpr Size kBlockLabels{69, 61};

int label_in(const Pixels<int16_t>& labels, int x, int block_row, int view) {
  return 4 * labels.clamped((x >> 2) + 4, 8 * block_row + 4, view);
}

// The layers of a row of blocks are the channels.
RepeatBlocks blocks_on(Bench& on, const Pixels<int16_t>& labels, const Pixels<uint8_t>& scores,
                       const Pixels<uint8_t>& own) {
  return {{8, 2, on.plane(labels), on.blank<int16_t>(kBlocks)},
          kRepeatRange,
          on.plane(scores),
          on.plane(own)};
}

TEST(StereoRepeats, AScoreGrowsWithTheShareOfTheRisesThatAMatchExplains) {
  constexpr Size kViews{275, 243};
  const auto texture = uniform<uint8_t>({300, kViews.height}, 1, 0, 60, 14);
  const auto colour = computed<uint8_t>(kViews, 8, [&](int x, int y, int layer) {
    return texture.at(x + layer / 4 * 17, y) + random_bits(3, layer, x, y) % (1 + y / 4);
  });
  const auto labels = uniform<int16_t>(kBlockLabels, 1, -3, 8, 15);
  const auto score = [&](int x, int y, int d) {
    if (32 * x - d < -16 || 32 * x - d >= kViews.width) return 0.;
    double rises = 0;
    double errors = 0;
    for (const auto [i, j] : positions({16, 4})) {
      const auto rise = [&, row = 32 * y + 8 * j + 4](int at, int layer) {
        return colour.clamped(at + 2, row, layer) - colour.clamped(at - 2, row, layer);
      };
      rises += abs(rise(32 * x + 2 * i, 3));
      errors += std::max(
          abs(rise(32 * x + 2 * i, 3) - rise(32 * x + 2 * i - d, 7)) - ScoreBlocks::kNoise, 0);
    }
    return 64 + 64 * std::max((rises - errors) / (rises + ScoreBlocks::kLeastRises), -1.);
  };
  const auto scores = computed<double>(
      {64, kBlocks.width}, kBlocks.height,
      [&](int i, int x, int y) { return 40 - i >= kRepeatRange.lowest ? score(x, y, 40 - i) : 0; });
  const auto own = computed<double>(kBlocks, 1, [&](int x, int y, int) {
    double best = 0;
    for (int off = -4; off <= 4; ++off)
      best = std::max(best, score(x, y, label_in(labels, 32 * x, y, 0) + off));
    return best;
  });
  for (Bench& on : benches()) {
    const RepeatBlocks blocks =
        blocks_on(on, labels, {64, kBlocks.width, kBlocks.height}, {kBlocks.width, kBlocks.height});
    on.launch(ScoreBlocks{blocks, {on.plane(colour), {}, {}}}, kBlocks);
    EXPECT_TRUE(on.holds(blocks.scores, scores, 0.6));
    EXPECT_TRUE(on.holds(blocks.own_scores, own, 0.6));
  }
}

// What the best path along a row of blocks costs if it has each column of the scores at one block.
std::vector<int> path_costs(const Pixels<uint8_t>& scores, int count, Position block) {
  const auto forgone = [&](int x, int i) {
    int best = 0;
    for (int j = 0; j < count; ++j) best = std::max<int>(best, scores.at(j, x, block.y));
    return std::max(best - ChooseRepeats::kEqualScores - scores.at(i, x, block.y), 0);
  };
  std::vector<int> totals(count);
  for (const int step : {1, -1}) {
    std::vector<int> paid(count);
    for (int x = step > 0 ? 0 : scores.height - 1; x != block.x; x += step) {
      std::vector<int> next(count, INT16_MAX);
      for (const auto [from, to] : positions({count, count})) {
        const int jump = std::clamp(scores.at(from, x, block.y) - ChooseRepeats::kChanceScore, 0,
                                    ChooseRepeats::kJump);
        next[to] =
            std::min(next[to], paid[from] + forgone(x, from) + (abs(to - from) > 2 ? jump : 0));
      }
      paid = next;
    }
    for (int i = 0; i < count; ++i) totals[i] += paid[i] + (step > 0 ? forgone(block.x, i) : 0);
  }
  return totals;
}

TEST(StereoRepeats, ABlockMovesToTheBestPathAlongItsRowIfThatBeatsEitherViewsLabel) {
  constexpr int kCount = 44;
  const auto scores = computed<uint8_t>(
      {64, kBlocks.width}, kBlocks.height,
      [](int i, int x, int y) { return (i % 11 == y ? 82 : 62) + random_bits(16, y, i, x) % 35; });
  const auto labels = uniform<int16_t>(kBlockLabels, 2, -3, 13, 17);
  const auto own = uniform<uint8_t>(kBlocks, 1, 110, 150, 18);
  const auto expected = computed<int16_t>(kBlocks, 1, [&](int x, int y, int) -> int {
    const std::vector<int> costs = path_costs(scores, kCount, {x, y});
    int best = 0;
    for (int i = 0; i < kCount; ++i) best = costs[i] <= costs[best] ? i : best;
    int score = 0;
    for (int i = std::max(best - 1, 0); i < std::min(best + 2, kCount); ++i)
      score = std::max<int>(score, scores.at(i, x, y));
    const int winner = 40 - best;
    const auto is_beaten = [&](int d) {
      for (int i = 0; i < kCount; ++i) {
        if (abs(40 - i - d) <= 4 && costs[i] < costs[best] + ChooseRepeats::kLeastGain)
          return false;
      }
      return abs(d - winner) > 8 && score >= ChooseRepeats::kLeastScore;
    };
    const bool moves = (is_beaten(label_in(labels, 32 * x, y, 0)) &&
                        own.at(x, y) - score <= ChooseRepeats::kMostLoss) ||
                       is_beaten(label_in(labels, 32 * x - winner, y, 1));
    return moves ? (winner + 2) >> 2 : SparseMatches::kNone;
  });
  for (Bench& on : benches()) {
    const RepeatBlocks blocks = blocks_on(on, labels, scores, own);
    on.launch(ChooseRepeats{blocks, on.blank<uint8_t>({64, kBlocks.width}, 2 * kBlocks.height), 2},
              {kBlocks.height, 1});
    EXPECT_TRUE(on.holds(blocks.tiles.found, expected));
  }
}

}  // namespace
}  // namespace cellular::testing
