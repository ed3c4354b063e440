#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "stack/training/closure.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

// They lean towards the median, as real ones do, so that sources and sinks are well mixed.
Gains random_gains(int samples, int one_in, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<int64_t> amounts(size_t{1} << samples);
  for (Pattern p = 1; p + 1 < amounts.size(); ++p) {
    const int lean = 2 * std::popcount(p) - samples;
    if (random() % one_in == 0) amounts[p] = static_cast<int>(random() % 201) - 100 + 3 * lean;
  }
  return sparse_gains(amounts);
}

/// The textbook reduction to a minimum cut, on the whole lattice, with plain augmenting paths.
class TextbookFlow {
 public:
  static int64_t best_gain(const Gains& gains, int samples) {
    const int patterns = 1 << samples;
    TextbookFlow flow(patterns + 2);
    int64_t best = 0;
    for (const Gain& gain : gains) {
      const auto p = static_cast<int>(gain.pattern);
      gain.amount > 0 ? flow.add(patterns, p, gain.amount)
                      : flow.add(p, patterns + 1, -gain.amount);
      best += std::max<int64_t>(gain.amount, 0);
    }
    for (int p = 0; p < patterns; ++p) {
      for (int bit = 1; bit < patterns; bit *= 2) {
        if ((p & bit) == 0) flow.add(p, p | bit, INT32_MAX);
      }
    }
    while (const int64_t sent = flow.augment(patterns, patterns + 1)) best -= sent;
    return best;
  }

 private:
  explicit TextbookFlow(int nodes) : edges_of_(nodes) {}

  void add(int from, int to, int64_t capacity) {
    for (const auto& [tail, head, room] : {std::tuple{from, to, capacity}, {to, from, 0}}) {
      edges_of_[tail].push_back(static_cast<int>(heads_.size()));
      heads_.push_back(head);
      room_.push_back(room);
    }
  }

  int64_t augment(int source, int sink) {
    std::vector<int> arrival(edges_of_.size(), -1);
    std::vector<int> queue{source};
    for (size_t i = 0; i < queue.size() && arrival[sink] < 0; ++i) {
      for (const int edge : edges_of_[queue[i]]) {
        if (room_[edge] == 0 || arrival[heads_[edge]] >= 0) continue;
        arrival[heads_[edge]] = edge;
        queue.push_back(heads_[edge]);
      }
    }
    if (arrival[sink] < 0) return 0;
    int64_t sent = INT64_MAX;
    for (int n = sink; n != source; n = heads_[arrival[n] ^ 1])
      sent = std::min(sent, room_[arrival[n]]);
    for (int n = sink; n != source; n = heads_[arrival[n] ^ 1]) {
      room_[arrival[n]] -= sent;
      room_[arrival[n] ^ 1] += sent;
    }
    return sent;
  }

  std::vector<std::vector<int>> edges_of_;
  std::vector<int> heads_;
  std::vector<int64_t> room_;
};

TEST(BestTable, GainsWhatAnIndependentMaxFlowAllows) {
  for (const char* name : {"1x1", "3x1", "5x1", "7x1", "3x3", "11x1"}) {
    const StackWindow window = StackWindow::named(name);
    const auto samples = static_cast<int>(window.samples.size());
    for (uint32_t seed = 0; seed < 12; ++seed) {
      const Gains gains = random_gains(samples, 1 + seed % 4 * 3, seed);
      const Optimum optimum = best_table(gains, window, StackSymmetry::none);
      EXPECT_TRUE(optimum.table.is_stack_filter());
      EXPECT_EQ(total_gain(gains, optimum.table), TextbookFlow::best_gain(gains, samples)) << name;
      EXPECT_EQ(optimum.gain, total_gain(gains, optimum.table));
      EXPECT_EQ(optimum.bound, optimum.gain);
    }
  }
}

// The gains of the eight flips and rotations of the images, and perhaps of their negatives.
Gains with_all_copies(const Gains& gains, bool negatives) {
  std::vector<int64_t> amounts(512);
  for (Gain gain : gains) {
    for (int copy = 0; copy < 8; ++copy) {
      Pattern moved = 0;  // Mirroring and transposing by turns visits all eight.
      for (int i = 0; i < 9; ++i) {
        const int to = copy % 2 == 0 ? i / 3 * 3 + 2 - i % 3 : i % 3 * 3 + i / 3;
        moved |= (gain.pattern >> i & 1) << to;
      }
      gain.pattern = moved;
      amounts[moved] += gain.amount;
      if (negatives) amounts[511 - moved] -= gain.amount;
    }
  }
  return sparse_gains(amounts);
}

TEST(BestTable, WithSymmetryIsBestForAllTheCopiesOfTheImages) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const StackSymmetry symmetry = seed % 2 == 0 ? StackSymmetry::geometric : StackSymmetry::full;
    const Gains gains = random_gains(9, 1 + seed / 2, seed);
    const Gains copies = with_all_copies(gains, symmetry == StackSymmetry::full);
    const Optimum optimum = best_table(gains, StackWindow::named("3x3"), symmetry);
    EXPECT_EQ(total_gain(copies, optimum.table), TextbookFlow::best_gain(copies, 9));
    EXPECT_EQ(8 * optimum.bound, total_gain(copies, optimum.table));
  }
}

TEST(BestTable, MeetsItsBoundOnLargeWindows) {
  for (const auto& [name, symmetry] : {std::pair{"5x3", StackSymmetry::none},
                                       {"17x1", StackSymmetry::geometric},
                                       {"round21", StackSymmetry::full}}) {
    const StackWindow window = StackWindow::named(name);
    const auto samples = static_cast<int>(window.samples.size());
    const Optimum optimum = best_table(random_gains(samples, samples - 14, 1), window, symmetry);
    EXPECT_TRUE(optimum.table.is_stack_filter()) << name;
    EXPECT_GT(optimum.gain, 0) << name;
    EXPECT_EQ(optimum.gain, optimum.bound) << name;
  }
}

TEST(BestTable, IsTheMedianWhenNothingWasObserved) {
  EXPECT_TRUE(best_table({}, StackWindow::named("3x3"), StackSymmetry::none).table ==
              PatternSet::majority(9));
}

TEST(BestTable, RefusesGainsThatCouldOverflow) {
  EXPECT_THAT(
      [] {
        best_table({{1, INT64_MAX / 2}}, StackWindow::named("3x3"), StackSymmetry::full);
      },
      fails_with("too large"));
}

}  // namespace
}  // namespace cellular::testing
