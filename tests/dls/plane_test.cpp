// The driver's operators on labels in the plane.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "dls/driver.h"
#include "dls/energies.h"
#include "runtime/random.h"
#include "support/bench.h"
#include "support/executors.h"
#include "support/planes.h"

namespace cellular::testing {
namespace {

constexpr int kHighest = 20;
constexpr int kCap = 6;

struct PlaneCosts {
  Pixels<Label> targets;
  Pixels<Label> labels;
  int weight;

  int64_t energy() const {
    int64_t total = 0;
    for (const auto [x, y] : positions({labels.width, labels.height})) {
      const Label own = labels.at(x, y);
      total += distance(own, targets.at(x, y));
      for (const Label other : {labels.clamped(x + 1, y), labels.clamped(x, y + 1)})
        total += int64_t{weight} * std::min(distance(own, other), kCap);
    }
    return total;
  }

  /// One operator on shifted cells of `side`, or on a colour class if that is 0. Returns what the
  /// cells say that they saved.
  int64_t improve(const Move& move, int index, int side = kLanes) {
    const auto executor = host_executor();
    Workspace workspace(*executor);
    const TargetedEnergy terms{upload(workspace, targets), weight, kCap};
    const Labelling<Label> problem{upload(workspace, labels), -kHighest, kHighest, 1,
                                   upload(workspace, std::vector<int64_t>{0})};
    const int period = move.radius * move.step + 1;
    const Round round{0,
                      index,
                      0,
                      Moves::of(move),
                      ShiftedCells::shift(index, side),
                      {period, index % (period * period)}};
    if (is_dense(move.kind)) {
      AxisMoves(workspace, {labels.width, labels.height}).improve(terms, problem, weight, round);
    } else if (side > 0) {
      executor->launch(MoveInCells<TargetedEnergy>{terms, problem, round},
                       round.cells.cover(labels.width, labels.height, 1));
    } else {
      executor->launch(MoveSites<TargetedEnergy>{terms, problem, round},
                       round.sites.cover(labels.width, labels.height, 1));
    }
    labels = download(*executor, problem.labels);
    return download(*executor, problem.savings, 1)[0];
  }
};

// The same within squares of `patch` pixels.
Pixels<Label> random_labels(Size size, uint32_t seed, int patch) {
  Pixels<Label> labels(size.width, size.height);
  for (const auto [x, y] : positions(size)) {
    const auto component = [&, x = x, y = y](int c) {
      return static_cast<int>(random_bits(seed, c, x / patch, y / patch) % (2 * kHighest + 1)) -
             kHighest;
    };
    labels.at(x, y) = Label::saturated(component(0), component(1));
  }
  return labels;
}

class EachOperatorInThePlane : public ::testing::TestWithParam<int> {
 protected:
  const Operator kind_ = static_cast<Operator>(GetParam());
};

TEST_P(EachOperatorInThePlane, NeverRaisesTheEnergyAndItsCellsSaveWhatTheImageDoes) {
  using rc::gen::inRange;
  const bool is_small = kind_ == Operator::local_move || kind_ == Operator::propagation;
  EXPECT_TRUE(rc::check([&] {
    const int longest = is_dense(kind_) ? 50 : 16;
    const Size size{*inRange(1, longest), *inRange(1, longest)};
    const auto seed = *rc::gen::arbitrary<uint32_t>();
    PlaneCosts problem{random_labels(size, seed, 3),
                       random_labels(size, ~seed, *rc::gen::element(1, 5)),
                       *rc::gen::element(0, 1, 40)};
    const int side = is_dense(kind_) ? kLanes : *rc::gen::element(is_small ? 0 : 5, 4, 11);
    for (int round = 0; round < 2; ++round) {
      const Move move{kind_,
                      *inRange(1, 3),
                      static_cast<WindowShape>(*inRange(0, 3)),
                      *inRange(1, 3),
                      *inRange(1, 3),
                      *rc::gen::element(1, 3, 1024),
                      2,
                      2};
      const int64_t before = problem.energy();
      const int64_t saved = problem.improve(move, round, side);
      RC_ASSERT(saved >= 0);
      RC_ASSERT(problem.energy() == before - saved);
    }
    for (const Label label : problem.labels.values) {
      RC_ASSERT(std::max(abs<int>(label.u), abs<int>(label.v)) <= kHighest);
    }
  }));
}

TEST_P(EachOperatorInThePlane, MovesEachComponentTowardsItsTarget) {
  constexpr Label kTarget{3, -2};
  for (const Label wrong : {Label{5, -2}, Label{3, 0}, Label{1, -4}}) {
    PlaneCosts problem{{12, 12, 1, kTarget}, {12, 12, 1, wrong}, 0};
    for (int i = 0; i < 144; i += 7) problem.labels.values[i] = kTarget;
    const int64_t before = problem.energy();
    for (int round = 0; round < 8; ++round)
      problem.improve({.kind = kind_, .pixels = 4, .tries = 100}, round);
    EXPECT_LT(problem.energy(), before / 2) << wrong.u << ',' << wrong.v;
  }
}

INSTANTIATE_TEST_SUITE_P(Labelling, EachOperatorInThePlane,
                         ::testing::Range(0, static_cast<int>(Operator::line) + 1),
                         [](const auto& each) {
                           std::string name(name_of(static_cast<Operator>(each.param)));
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

TEST(Labelling, ALocalMoveInThePlaneReachesJustItsWindow) {
  for (const auto& [shape, drawing] : {std::pair{WindowShape::square, "xxx/xxx/xxx/"},
                                       {WindowShape::rhombus, ".x./xxx/.x./"},
                                       {WindowShape::hexagon, ".xx/xxx/xx./"}}) {
    std::string reached;
    for (const auto [i, j] : positions({3, 3})) {
      PlaneCosts problem{{1, 1, 1, Label::saturated(3 * i - 3, 3 * j - 3)}, {1, 1}, 0};
      problem.improve({.kind = Operator::local_move, .shape = shape, .step = 3}, 0);
      reached += problem.energy() == 0 ? 'x' : '.';
      if (i == 2) reached += '/';
    }
    EXPECT_EQ(reached, drawing);
  }
}

TEST(Axes, AComponentIsTakenOutWithItsCapsAndReturnedAlone) {
  constexpr Size kArea{37, 9};
  const auto parts = uniform<int16_t>(kArea, 3, -900, 900, 1);
  const auto labels_of = [&](int u, int v) {
    return computed<Label>(kArea, 1, [&](int x, int y, int) {
      return Label{parts.at(x, y, u), parts.at(x, y, v)};
    });
  };
  const auto caps = computed<uint8_t>(
      kArea, 2, [](int x, int y, int way) { return (way == 0 ? x < 36 : y < 8) ? 5 : 0; });
  for (Bench& on : benches()) {
    for (const int axis : {0, 1}) {
      const Plane<Label> labels = on.plane(labels_of(0, 1));
      const TakeComponent take{labels, axis, on.blank<int16_t>(kArea), on.blank<uint8_t>(kArea, 2),
                               5};
      on.launch(take, kArea);
      EXPECT_TRUE(on.holds(take.caps, caps));
      EXPECT_TRUE(on.holds(take.component, computed<int16_t>(kArea, 1, [&](int x, int y, int) {
                             return parts.at(x, y, axis);
                           })));
      on.launch(ReturnComponent{on.plane(parts).layer(2), axis, labels}, kArea);
      EXPECT_TRUE(download(*on.executor, labels) == (axis == 0 ? labels_of(2, 1) : labels_of(0, 2)))
          << on.name;
    }
  }
}

}  // namespace
}  // namespace cellular::testing
