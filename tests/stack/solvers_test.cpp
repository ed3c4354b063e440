#include <gtest/gtest.h>
#include <maxflow.h>

#include <bit>
#include <random>

#include "stack/training/solvers.h"
#include "support/errors.h"
#include "support/executors.h"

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

int64_t total_gain(const Gains& gains, const PatternSet& table) {
  int64_t total = 0;
  for (const Gain& gain : gains) total += table.contains(gain.pattern) ? gain.amount : 0;
  return total;
}

// The error is such that the best table could at most halve it.
Problem problem_of(const Gains& gains, const char* window,
                   StackSymmetry symmetry = StackSymmetry::none) {
  int64_t base_error = 0;
  for (const Gain& gain : gains) base_error += 2 * std::max<int64_t>(gain.amount, 0);
  return {gains, base_error, StackWindow::named(window), symmetry};
}

Solution exactly(const Problem& problem) {
  Progress silence;
  return solve_by_max_flow(problem, silence);
}

Solution iteratively(const Problem& problem, double tolerance, int iterations = 65536) {
  Progress silence;
  return solve_by_iteration(problem, *host_executor(), tolerance, iterations, silence);
}

// Every monotone function of n samples is two of n - 1, of which the first implies the second.
std::vector<uint64_t> monotone_tables(int samples) {
  if (samples == 0) return {0, 1};
  const std::vector<uint64_t> halves = monotone_tables(samples - 1);
  std::vector<uint64_t> tables;
  for (const uint64_t low : halves) {
    for (const uint64_t high : halves) {
      if ((low & ~high) == 0) tables.push_back(low | high << (1 << (samples - 1)));
    }
  }
  return tables;
}

// The textbook reduction to a minimum cut on the whole lattice, by Boykov and Kolmogorov's code.
int64_t best_gain(const Gains& gains, int samples) {
  const int patterns = 1 << samples;
  maxflow::Graph<int, int, int> graph(patterns, samples * patterns / 2);
  graph.add_node(patterns);
  int64_t sources = 0;
  for (const Gain& gain : gains) {
    const auto amount = static_cast<int>(gain.amount);
    graph.add_tweights(static_cast<int>(gain.pattern), std::max(amount, 0), std::max(-amount, 0));
    sources += std::max(amount, 0);
  }
  for (int p = 0; p < patterns; ++p) {
    for (int bit = 1; bit < patterns; bit *= 2) {
      if ((p & bit) == 0) graph.add_edge(p, p | bit, INT32_MAX / 2, 0);
    }
  }
  return sources - graph.maxflow();
}

TEST(StackSolvers, BothMatchBruteForceOverEveryTableOfFiveSamples) {
  const std::vector<uint64_t> tables = monotone_tables(5);
  ASSERT_EQ(tables.size(), 7581);  // Dedekind's number.
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const Gains gains = random_gains(5, 1 + seed % 3, seed);
    int64_t best = 0;
    for (const uint64_t table : tables) {
      int64_t total = 0;
      for (const Gain& gain : gains) total += (table >> gain.pattern & 1) != 0 ? gain.amount : 0;
      best = std::max(best, total);
    }
    const Problem problem = problem_of(gains, "5x1");
    for (const Solution& solution : {exactly(problem), iteratively(problem, 0)}) {
      EXPECT_EQ(total_gain(gains, solution.table), best) << seed;
      EXPECT_EQ(solution.bound, best) << seed;
    }
  }
}

TEST(StackSolvers, BothAgreeWithAnIndependentMaxFlow) {
  for (const char* name : {"1x1", "3x1", "3x2", "ball7", "3x3", "11x1", "diamond13", "4x4"}) {
    const auto samples = static_cast<int>(StackWindow::named(name).samples.size());
    for (uint32_t seed = 0; seed < (samples < 13 ? 12 : 3); ++seed) {
      SCOPED_TRACE(text(name, ", seed ", seed));
      const Gains gains = random_gains(samples, 1 + seed % 4 * 3, seed);
      const int64_t best = best_gain(gains, samples);
      const Problem problem = problem_of(gains, name);
      const Solution exact = exactly(problem);
      const Solution near = iteratively(problem, 0.01);
      for (const Solution* solution : {&exact, &near}) {
        EXPECT_TRUE(solution->table.is_stack_filter());
        EXPECT_EQ(solution->gain, total_gain(gains, solution->table));
      }
      EXPECT_EQ(exact.gain, best);
      EXPECT_EQ(exact.bound, best);
      EXPECT_GE(near.bound, best);
      EXPECT_LE(near.gap(), 0.01);
      EXPECT_LE(100 * (near.error - exact.error), exact.error);
    }
  }
}

TEST(StackSolvers, TheIterationsBoundHoldsHoweverSoonItStops) {
  const Gains gains = random_gains(11, 2, 1);
  const int64_t best = best_gain(gains, 11);
  double last_gap = INFINITY;
  for (const int iterations : {1, 4, 30}) {
    const Solution solution = iteratively(problem_of(gains, "11x1"), 0, iterations);
    EXPECT_EQ(solution.iterations, iterations);
    EXPECT_TRUE(solution.table.is_stack_filter());
    EXPECT_GT(solution.bound, best);
    EXPECT_LT(solution.gap(), last_gap);
    last_gap = solution.gap();
  }
}

// One iteration, as the paper words it.
void add_and_stack(std::vector<int64_t>& decisions, const std::vector<int64_t>& gains) {
  for (size_t p = 0; p < gains.size(); ++p) decisions[p] += gains[p];
  for (size_t bit = 1; bit < gains.size(); bit *= 2) {
    for (size_t p = 0; p < gains.size(); ++p) {
      if (decisions[p] <= decisions[p | bit]) continue;
      const int64_t sum = decisions[p] + decisions[p | bit];
      decisions[p] = sum >> 1;
      decisions[p | bit] = sum - decisions[p];
    }
  }
}

TEST(DecisionVector, FollowsThePapersStepsOnEveryExecutor) {
  for (const int samples : {1, 4, 5, 6, 12, 13, 15}) {
    std::mt19937_64 random(samples);
    std::vector<int64_t> gains(size_t{1} << samples);
    for (int64_t& gain : gains) gain = static_cast<int64_t>(random()) >> 28;
    std::vector<int64_t> expected(gains.size());
    add_and_stack(expected, gains);
    const std::vector<int64_t> earlier = expected;
    for (int i = 0; i < 2; ++i) add_and_stack(expected, gains);
    PatternSet negative(samples);
    int64_t positive_sum = 0;
    for (Pattern p = 0; p < gains.size(); ++p) {
      if (expected[p] < earlier[p]) negative.insert(p);
      positive_sum += std::max<int64_t>(expected[p] - earlier[p], 0);
    }
    for (const auto& [name, executor] : every_executor()) {
      DecisionVector decisions(*executor, gains);
      decisions.iterate();
      decisions.threshold();
      for (int i = 0; i < 2; ++i) decisions.iterate();
      const DecisionVector::Threshold threshold = decisions.threshold();
      EXPECT_TRUE(threshold.negative == negative) << name << ", " << samples;
      EXPECT_EQ(threshold.positive_sum, positive_sum) << name << ", " << samples;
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

TEST(StackSolvers, WithSymmetryAreBestForAllTheCopiesOfTheImages) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const StackSymmetry symmetry = seed % 2 == 0 ? StackSymmetry::geometric : StackSymmetry::full;
    const Gains gains = random_gains(9, 1 + seed / 2, seed);
    const Gains copies = with_all_copies(gains, symmetry == StackSymmetry::full);
    const int64_t best = best_gain(copies, 9);
    const Problem problem = problem_of(gains, "3x3", symmetry);
    const Solution exact = exactly(problem);
    EXPECT_EQ(total_gain(copies, exact.table), best);
    EXPECT_EQ(8 * exact.bound, best);
    const Solution near = iteratively(problem, 0.01);
    EXPECT_GE(8 * near.bound, best);
    EXPECT_GE(total_gain(copies, near.table), 8 * near.gain);
    EXPECT_LE(near.gap(), 0.01) << seed;
  }
}

TEST(StackSolvers, BracketEachOtherOnLargeWindows) {
  for (const auto& [name, symmetry] : {std::pair{"17x1", StackSymmetry::geometric},
                                       {"ball19", StackSymmetry::full},
                                       {"round21", StackSymmetry::full}}) {
    const auto samples = static_cast<int>(StackWindow::named(name).samples.size());
    const Problem problem = problem_of(random_gains(samples, samples - 14, 1), name, symmetry);
    const Solution exact = exactly(problem);
    const Solution near = iteratively(problem, 0.01);
    EXPECT_TRUE(exact.table.is_stack_filter() && near.table.is_stack_filter()) << name;
    EXPECT_EQ(exact.gain, exact.bound) << name;
    EXPECT_LE(near.gain, exact.gain) << name;
    EXPECT_GE(near.bound, exact.gain) << name;
    EXPECT_LE(near.gap(), 0.01) << name;
  }
}

TEST(StackSolvers, GiveTheMedianWhenNothingWasObserved) {
  const Problem problem = problem_of({}, "3x3");
  EXPECT_TRUE(exactly(problem).table == PatternSet::majority(9));
  EXPECT_TRUE(iteratively(problem, 0).table == PatternSet::majority(9));
}

TEST(StackSolvers, RefuseGainsThatCouldOverflow) {
  EXPECT_THAT([] { problem_of({{1, INT64_MAX / 4}}, "3x3"); }, fails_with("too large"));
}

}  // namespace
}  // namespace cellular::testing
