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

struct RandomCosts {
  Size size;
  int lowest;
  Pixels<uint8_t> costs;
  Pixels<uint8_t> caps;

  RandomCosts(Size extent, int first_label, int labels, uint32_t seed)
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

  struct Step {
    Pixels<int16_t> labels;
    int64_t saved;  ///< As the cells themselves add it up.
  };

  /// One operator on one partition: shifted cells of `side`, or a colour class if that is 0.
  Step improve(Executor& executor, const Pixels<int16_t>& labels, const Move& move, int index,
               int side = kLanes) const {
    Workspace workspace(executor);
    const TabulatedEnergy table{upload(workspace, costs), upload(workspace, caps), lowest, kSlope};
    const Labelling<int16_t> problem{upload(workspace, labels), lowest, lowest + costs.channels - 1,
                                     1, upload(workspace, std::vector<int64_t>{0})};
    const int period = move.radius * move.step + 1;
    const Round round{0,
                      index,
                      0,
                      Moves::of(move),
                      ShiftedCells::shift(index, side),
                      {period, index % (period * period)}};
    Plane<int16_t> result = problem.labels;
    if (is_dense(move.kind)) {
      result = workspace.plane<int16_t>(size.width, size.height);
      const CellSearch search{.from = problem.labels,
                              .to = result,
                              .caps = table.caps,
                              .lowest = lowest,
                              .highest = problem.highest,
                              .slope = kSlope,
                              .ramp = CellSearch::ramp_of(kSlope),
                              .every_label = costs.channels <= kMaxCandidates,
                              .construct = false,
                              .round = round,
                              .savings = problem.savings};
      executor.launch(ImproveCells<TabulatedEnergy>{table, search},
                      round.cells.cover(size.width, size.height, 1));
    } else if (side > 0) {
      executor.launch(MoveInCells<TabulatedEnergy>{table, problem, round},
                      round.cells.cover(size.width, size.height, 1));
    } else {
      executor.launch(MoveSites<TabulatedEnergy>{table, problem, round},
                      round.sites.cover(size.width, size.height, 1));
    }
    return {download(executor, result), download(executor, problem.savings, 1)[0]};
  }
};

Move message(int sweeps) { return {.kind = Operator::message, .sweeps = sweeps}; }

Move random_move(Operator kind) {
  using rc::gen::inRange;
  return {kind,           *inRange(1, 4), static_cast<WindowShape>(*inRange(0, 3)),
          *inRange(1, 3), *inRange(1, 4), *rc::gen::element(1, 3, 1024),
          *inRange(1, 4), *inRange(1, 4)};
}

class EachOperator : public ::testing::TestWithParam<int> {};

TEST_P(EachOperator, NeverRaisesTheEnergyAndItsCellsSaveWhatTheImageDoes) {
  const auto kind = static_cast<Operator>(GetParam());
  const bool is_small = kind == Operator::local_move || kind == Operator::propagation;
  int improvements = 0;
  EXPECT_TRUE(rc::check([&] {
    const int longest = is_dense(kind) ? 75 : 24;
    const Size size{*rc::gen::inRange(1, longest), *rc::gen::inRange(1, longest)};
    const int count =
        is_dense(kind) ? *rc::gen::element(1, 2, 9, 32, 33, 300) : *rc::gen::element(1, 2, 9);
    const RandomCosts problem(size, *rc::gen::inRange(-400, 400), count,
                              *rc::gen::arbitrary<uint32_t>());
    Pixels<int16_t> labels(size.width, size.height);
    const int patch = *rc::gen::element(1, 5, 40);
    for (const auto [x, y] : positions(size)) {
      labels.at(x, y) =
          static_cast<int16_t>(problem.lowest + (x / patch * 37 + y / patch * 101) % count);
    }
    const int side = is_dense(kind) ? kLanes : *rc::gen::element(is_small ? 0 : 5, 4, 11, 32);
    for (int round = 0; round < 4; ++round) {
      const RandomCosts::Step step =
          problem.improve(*host_executor(), labels, random_move(kind), round, side);
      RC_ASSERT(step.saved >= 0);
      RC_ASSERT(problem.energy(step.labels) == problem.energy(labels) - step.saved);
      improvements += step.saved > 0 ? 1 : 0;
      labels = step.labels;
    }
  }));
  EXPECT_GT(improvements, 20);
}

INSTANTIATE_TEST_SUITE_P(Labelling, EachOperator,
                         ::testing::Range(0, static_cast<int>(Operator::line) + 1),
                         [](const auto& each) {
                           std::string name(name_of(static_cast<Operator>(each.param)));
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

// Label 1 is free and label 0 dear, and no edge costs anything.
RandomCosts two_labels(Size size) {
  RandomCosts problem(size, 0, 2, 1);
  problem.caps = {size.width, size.height, 2};
  for (const auto [x, y] : positions(size)) {
    problem.costs.at(x, y, 0) = 9;
    problem.costs.at(x, y, 1) = 0;
  }
  return problem;
}

int count_of(const Pixels<int16_t>& labels, int label) {
  return static_cast<int>(std::count(labels.values.begin(), labels.values.end(), label));
}

TEST(Labelling, PropagationReachesJustItsWindow) {
  // Only the middle pixel can gain, if it sees the one good label.
  RandomCosts problem = two_labels({9, 9});
  for (const auto [x, y] : positions(problem.size))
    problem.costs.at(x, y, 0) = x == 4 && y == 4 ? 9 : 0;
  for (const auto& [shape, drawing] :
       {std::pair{WindowShape::square, "xxxxx/xxxxx/xxxxx/xxxxx/xxxxx/"},
        {WindowShape::rhombus, "..x../.xxx./xxxxx/.xxx./..x../"},
        {WindowShape::hexagon, "..xxx/.xxxx/xxxxx/xxxx./xxx../"}}) {
    std::string reached;
    for (const auto [i, j] : positions({5, 5})) {
      Pixels<int16_t> labels(9, 9);
      labels.at(2 * i, 2 * j) = 1;
      const Move move{.kind = Operator::propagation, .radius = 2, .shape = shape, .step = 2};
      reached +=
          problem.improve(*host_executor(), labels, move, 0).labels.at(4, 4) == 1 ? 'x' : '.';
      if (i == 4) reached += '/';
    }
    EXPECT_EQ(reached, drawing);
  }
}

TEST(Labelling, ARandomOperatorMovesAsManyPixelsAsItIsTold) {
  const RandomCosts problem = two_labels({32, 32});
  const auto most_moved = [&](const char* name, const Pixels<int16_t>& start) {
    int most = 0;
    for (int round = 0; round < 400; round += ShiftedCells::kShifts) {
      const Pixels<int16_t> labels =
          problem.improve(*host_executor(), start, Move::named(name), round).labels;
      most = std::max(most, count_of(labels, 1) - count_of(start, 1));
    }
    return most;
  };
  Pixels<int16_t> start(32, 32);
  EXPECT_EQ(most_moved("pixels-move:pixels=7:tries=1", start), 7);
  EXPECT_EQ(most_moved("pixels-jump:pixels=7:tries=1", start), 7);
  EXPECT_EQ(most_moved("window-move:radius=2:tries=1", start), 25);
  EXPECT_EQ(most_moved("window-move:radius=2:shape=rhombus:tries=1", start), 13);
  EXPECT_EQ(most_moved("window-jump:radius=2:shape=hexagon:tries=1", start), 19);
  EXPECT_EQ(most_moved("pixels-expansion:pixels=3:tries=1", start), 0) << "there is no other label";
  std::fill_n(start.values.begin(), 512, 1);
  EXPECT_EQ(most_moved("pixels-expansion:pixels=3:tries=1", start), 3);
  EXPECT_EQ(most_moved("pixels-swap:pixels=3:tries=1", start), 2)
      << "three one way, and one the other";
}

int64_t optimum_by_brute_force(const RandomCosts& problem) {
  Pixels<int16_t> labels(problem.size.width, problem.size.height);
  int64_t least = INT64_MAX;
  for (size_t digit = 0; digit < labels.values.size();) {
    least = std::min(least, problem.energy(labels));
    for (digit = 0;
         digit < labels.values.size() && ++labels.values[digit] == problem.costs.channels; ++digit)
      labels.values[digit] = 0;
  }
  return least;
}

TEST(Labelling, FindsTheOptimumOfTinyProblems) {
  constexpr int kProblems = 12;
  for (const auto& [names, at_least] : std::vector<std::pair<std::vector<const char*>, int>>{
           {{"message:sweeps=4", "line"}, kProblems - 1},
           {{"local-move:radius=2", "pixels-move:pixels=2", "pixels-move:pixels=4",
             "pixels-jump:pixels=3", "pixels-expansion", "window-move"},
            kProblems - 1}}) {
    int solved = 0;
    for (uint32_t seed = 0; seed < kProblems; ++seed) {
      const RandomCosts problem({3, 3}, 0, 3, seed);
      Pixels<int16_t> labels(3, 3);
      for (int round = 0; round < 80; round += ShiftedCells::kShifts) {
        for (const char* name : names)
          labels = problem.improve(*host_executor(), labels, Move::named(name), round).labels;
      }
      const int64_t optimum = optimum_by_brute_force(problem);
      EXPECT_LE(problem.energy(labels), optimum * 105 / 100) << names[0] << ", seed " << seed;
      solved += problem.energy(labels) == optimum ? 1 : 0;
    }
    EXPECT_GE(solved, at_least) << names[0];
  }
}

// Viterbi's algorithm, for an image of one column or one row.
int64_t optimum_of_chain(const RandomCosts& problem) {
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

TEST(MessageMove, SolvesAColumnExactly) {
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const int count : {2, 7, 32}) {
      const RandomCosts problem({1, 32}, -5, count, count);
      const Pixels<int16_t> labels =
          problem.improve(*executor, {1, 32, 1, -5}, message(1), 0).labels;
      EXPECT_EQ(problem.energy(labels), optimum_of_chain(problem))
          << name << ", " << count << " labels";
    }
  }
}

TEST(LineMove, SolvesARowOrAColumnExactly) {
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const Size size : {Size{32, 1}, Size{1, 32}}) {
      const RandomCosts problem(size, 0, 12, 5);
      const Pixels<int16_t> labels =
          problem.improve(*executor, {size.width, size.height}, {Operator::line}, 0).labels;
      EXPECT_EQ(problem.energy(labels), optimum_of_chain(problem)) << name << ", " << size;
    }
  }
}

// A row's pixels decide separately, from exact min-marginals, so a tie could mix two optima.
TEST(MessageMove, ComesWithinATieOfTheOptimumOfARow) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const RandomCosts problem({32, 1}, 0, 12, seed);
    const Pixels<int16_t> labels = problem.improve(*host_executor(), {32, 1}, message(1), 0).labels;
    EXPECT_LE(problem.energy(labels), optimum_of_chain(problem) * 11 / 10);
  }
}

TEST(MessageMove, SpreadsAGoodLabelAcrossFrontiers) {
  RandomCosts problem({100, 20}, -700, 1024, 1);
  Pixels<int16_t> labels(100, 20, 1, -700);
  for (const auto [x, y] : positions(problem.size)) {
    for (int label = 0; label < 1024; ++label)
      problem.costs.at(x, y, label) = label == 1000 ? 0 : 50;
    if (x < 4) labels.at(x, y) = 300;
  }
  for (int round = 0; round < 8; ++round)
    labels = problem.improve(*host_executor(), labels, message(2), round).labels;
  EXPECT_EQ(problem.energy(labels), 0);
}

}  // namespace
}  // namespace cellular::testing
