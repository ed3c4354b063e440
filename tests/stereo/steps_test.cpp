// Stereo's kernels around its search, against their definitions.
#include <algorithm>

#include "stereo/delivery.h"
#include "stereo/energies.h"
#include "stereo/finishing.h"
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

// Of a block of the left view, whose grey is layer 3, in the right view's, which is layer 7.
int sign_score(const Pixels<uint8_t>& colour, Position block, int disparity) {
  if (32 * block.x < disparity) return -64;
  int score = 0;
  for (const auto [i, j] : positions({8, 8})) {
    const int dx = (i + j) % 2;
    const auto sign = [&, x = 32 * block.x + 4 * i, y = 32 * block.y + 4 * j](int shift,
                                                                              int layer) {
      return std::clamp(colour.clamped(x - shift + dx, y + 1 - dx, layer) -
                            colour.clamped(x - shift - dx, y - 1 + dx, layer),
                        -1, 1);
    };
    score += sign(0, 3) * sign(disparity, 7);
  }
  return score;
}

TEST(StereoRepeats, ABlockBeyondTheRangeFindsTheFirstRepeatOfItsPatternIfThereIsOne) {
  constexpr Size kViews{256, 128};
  constexpr Size kBlocks{8, 4};
  constexpr int kShift = 53;
  constexpr int kPeriod = 24;
  const auto texture = uniform<uint8_t>({kViews.width + kShift, kViews.height}, 1, 0, 63, 14);
  // The first two rows of blocks repeat, noise grows to the right, and the labels of the last row
  // are within the range.
  const auto colour = computed<uint8_t>(kViews, 8, [&](int x, int y, int layer) {
    const int column = x + layer / 4 * kShift;
    return texture.at(y < 64 ? column % kPeriod : column, y) +
           random_bits(3, layer, x, y) % (1 + x / 3);
  });
  const auto labels =
      computed<int16_t>({64, 32}, 1, [](int, int y, int) { return y < 24 ? kShift / 4 : 2; });
  const auto expected = computed<int16_t>(kBlocks, 1, [&](int x, int y, int) -> int {
    if (y == 3) return RepeatBlocks::kUnsure;
    int own = -64;
    for (int d = 48; d <= 56; ++d) own = std::max(own, sign_score(colour, {x, y}, d));
    for (int d = 0; d <= 31; ++d) {
      if (sign_score(colour, {x, y}, d) >= std::max(own * 7 / 10, FindRepeats::kReliableScore))
        return d;
    }
    return own * 0.7 > FindRepeats::kReliableScore ? RepeatBlocks::kUnique : RepeatBlocks::kUnsure;
  });
  ASSERT_EQ(expected.at(2, 0) % kPeriod, kShift % kPeriod);
  ASSERT_EQ(expected.at(2, 2), RepeatBlocks::kUnique);
  for (Bench& on : benches()) {
    const RepeatBlocks blocks{on.plane(labels), 0, 1, on.blank<int16_t>(kBlocks), nullptr};
    on.launch(FindRepeats{blocks, {on.plane(colour), {}, {}}, 31}, kBlocks);
    EXPECT_TRUE(on.holds(blocks.repeats, expected));
  }
}

TEST(StereoRepeats, BlocksBeyondTheRangeOfTheUniqueOnesMoveToTheirRepeat) {
  constexpr Size kLabels{77, 45};
  constexpr Size kBlocks{10, 6};
  const auto labels = uniform<int16_t>(kLabels, 1, -2, 60, 15);
  const auto disparity = [&](int x, int y) { return 4 * labels.clamped(8 * x + 4, 8 * y + 4); };
  const auto repeats = computed<int16_t>(kBlocks, 1, [&](int x, int y, int) {
    return disparity(x, y) < 100 || x + y == 0 ? RepeatBlocks::kUnique : 5 * x - 2;
  });
  int needed = 0;
  for (int top = 16; top <= 256; top += 8) {
    const auto is_unique_there = [&](Position block) {
      const int d = std::max(disparity(block.x, block.y), 0);
      return repeats.at(block.x, block.y) == RepeatBlocks::kUnique && d >= top - 16 && d < top;
    };
    if (std::ranges::count_if(positions(kBlocks), is_unique_there) >= 2) needed = top;
  }
  const auto expected = computed<int16_t>(kLabels, 1, [&](int x, int y, int) {
    const int repeat = repeats.at(x / 8, y / 8);
    return repeat >= 0 && disparity(x / 8, y / 8) > needed ? std::min((repeat + 2) / 4, 9)
                                                           : labels.at(x, y);
  });
  for (Bench& on : benches()) {
    const RepeatBlocks blocks{on.plane(labels), 0, 1, on.plane(repeats), on.array<int32_t>({0})};
    on.launch(FindNeededRange{blocks, 1, -1});
    EXPECT_EQ(on.executor->download(blocks.needed), needed) << on.name;
    on.launch(TakeRepeats{blocks, {0, 9}}, kBlocks);
    EXPECT_TRUE(on.holds(blocks.labels, expected));
  }
}

}  // namespace
}  // namespace cellular::testing
