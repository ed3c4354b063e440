#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "dls/energies.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr int kSlope = 6;

struct Problem {
  Size size;
  int lowest;
  Pixels<uint8_t> costs;
  Pixels<uint8_t> caps;

  Problem(Size extent, int first_label, int labels, uint32_t seed)
      : size(extent),
        lowest(first_label),
        costs(noise<uint8_t>(size, labels, seed)),
        caps(noise<uint8_t>(size, 2, ~seed)) {
    for (uint8_t& cost : costs.values) cost %= 60;
    for (const auto [x, y] : positions(size)) {
      caps.at(x, y, 0) %= x + 1 < size.width ? 50 : 1;
      caps.at(x, y, 1) %= y + 1 < size.height ? 50 : 1;
    }
  }

  int edge(int a, int b, int x, int y, int way) const {
    return std::min<int>(kSlope * std::abs(a - b), caps.at(x, y, way));
  }

  int64_t energy(const Pixels<int16_t>& labels) const {
    int64_t total = 0;
    for (const auto [x, y] : positions(size)) {
      const int own = labels.at(x, y);
      total += costs.at(x, y, own - lowest) + edge(own, labels.clamped(x + 1, y), x, y, 0) +
               edge(own, labels.clamped(x, y + 1), x, y, 1);
    }
    return total;
  }

  Pixels<int16_t> improve(Executor& executor, const Pixels<int16_t>& labels, int round,
                          int sweeps) const {
    Workspace workspace(executor);
    const CellSearch search{
        .from = upload(workspace, labels),
        .to = workspace.plane<int16_t>(size.width, size.height),
        .caps = upload(workspace, caps),
        .lowest = lowest,
        .highest = lowest + costs.channels - 1,
        .slope = kSlope,
        .ramp = CellSearch::ramp_of(kSlope),
        .every_label = costs.channels <= kMaxCandidates,
        .construct = false,
        .round = {
            0, round, Moves::of(Move{Operator::message, sweeps}), ShiftedCells::shift(round), {}}};
    executor.launch(ImproveTabulatedCells{search, upload(workspace, costs)},
                    search.round.cells.cover(size.width, size.height, 1));
    return download(executor, search.to);
  }
};

TEST(CellSearch, NeverRaisesTheEnergy) {
  int improvements = 0;
  EXPECT_TRUE(rc::check([&] {
    const Size size{*rc::gen::inRange(1, 75), *rc::gen::inRange(1, 75)};
    const int count = *rc::gen::element(1, 2, 9, 32, 33, 300);
    const Problem problem(size, *rc::gen::inRange(-400, 400), count,
                          *rc::gen::arbitrary<uint32_t>());
    Pixels<int16_t> labels(size.width, size.height);
    const int patch = *rc::gen::element(1, 5, 40);
    for (const auto [x, y] : positions(size)) {
      labels.at(x, y) =
          static_cast<int16_t>(problem.lowest + (x / patch * 37 + y / patch * 101) % count);
    }
    for (int round = 0; round < 6; ++round) {
      const int64_t before = problem.energy(labels);
      labels = problem.improve(*host_executor(), labels, round, 1 + round % 3);
      RC_ASSERT(problem.energy(labels) <= before);
      improvements += problem.energy(labels) < before ? 1 : 0;
    }
  }));
  EXPECT_GT(improvements, 100);
}

// Viterbi's algorithm, for an image of one column or one row.
int64_t optimum_of_chain(const Problem& problem) {
  const int count = problem.costs.channels;
  const int way = problem.size.width == 1 ? 1 : 0;
  std::vector<int64_t> best(count);
  for (const auto [x, y] : positions(problem.size)) {
    std::vector<int64_t> next(count, INT64_MAX);
    for (const auto [from, to] : positions({count, count})) {
      next[to] = std::min(
          next[to], best[from] + problem.costs.at(x, y, from) + problem.edge(from, to, x, y, way));
    }
    best = next;
  }
  return *std::min_element(best.begin(), best.end());
}

TEST(CellSearch, SolvesAColumnExactly) {
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const int count : {2, 7, 32}) {
      const Problem problem({1, 32}, -5, count, count);
      const Pixels<int16_t> labels = problem.improve(*executor, {1, 32, 1, -5}, 0, 1);
      EXPECT_EQ(problem.energy(labels), optimum_of_chain(problem))
          << name << ", " << count << " labels";
    }
  }
}

// A row's pixels decide separately, from exact min-marginals, so a tie could mix two optima.
TEST(CellSearch, ComesWithinATieOfTheOptimumOfARow) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const Problem problem({32, 1}, 0, 12, seed);
    const Pixels<int16_t> labels = problem.improve(*host_executor(), {32, 1}, 0, 1);
    EXPECT_LE(problem.energy(labels), optimum_of_chain(problem) * 11 / 10);
  }
}

TEST(CellSearch, SpreadsAGoodLabelAcrossFrontiers) {
  Problem problem({100, 20}, -700, 1024, 1);
  Pixels<int16_t> labels(100, 20, 1, -700);
  for (const auto [x, y] : positions(problem.size)) {
    for (int label = 0; label < 1024; ++label)
      problem.costs.at(x, y, label) = label == 1000 ? 0 : 50;
    if (x < 4) labels.at(x, y) = 300;
  }
  for (int round = 0; round < 8; ++round)
    labels = problem.improve(*host_executor(), labels, round, 2);
  EXPECT_EQ(problem.energy(labels), 0);
}

}  // namespace
}  // namespace cellular::testing
