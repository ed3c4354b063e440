#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "flow/targeted_sites.h"
#include "runtime/random.h"
#include "support/executors.h"
#include "support/planes.h"

namespace cellular::testing {
namespace {

constexpr int kCap = 40;

struct SiteCosts {
  Pixels<Label> targets;
  Pixels<Label> labels;
  int weight;  // A multiple of 16, so that nothing is rounded.

  Size size() const { return {labels.width, labels.height}; }

  int64_t energy() const {
    int64_t total = 0;
    for (const auto [x, y] : positions(size())) {
      const Label own = labels.at(x, y);
      total += distance(own, targets.at(x, y));
      for (const Label other : {labels.clamped(x + 1, y), labels.clamped(x, y + 1)}) {
        total += std::min(distance(own, other), kCap) * weight / 16;
      }
    }
    return total;
  }

  void improve(Move move, int rounds) {
    const auto executor = host_executor();
    Workspace workspace(*executor);
    Pixels<int32_t> costs(labels.width, labels.height);
    for (const auto [x, y] : positions(size()))
      costs.at(x, y) = distance(labels.at(x, y), targets.at(x, y));
    ImproveTargetedSites kernel{
        {upload(workspace, labels), upload(workspace, costs), weight, kCap, 1, 0, {}},
        upload(workspace, targets)};
    for (const auto [colour, index] : positions({2, rounds})) {
      kernel.search.round = {0, index, 0, Moves::of(move), {}, {.colour = colour}};
      executor->launch(kernel, ColourClass().cover(labels.width, labels.height, 1));
    }
    labels = download(*executor, kernel.search.labels);
  }
};

Pixels<Label> random_labels(Size size, uint32_t seed) {
  Pixels<Label> labels(size.width, size.height);
  for (const auto [x, y] : positions(size)) {
    const uint64_t bits = random_bits(seed, 0, x, y);
    labels.at(x, y) =
        Label::saturated(static_cast<int>(bits & 63) - 32, static_cast<int>(bits >> 58) - 32);
  }
  return labels;
}

TEST(SiteSearch, NoOperatorRaisesTheEnergy) {
  EXPECT_TRUE(rc::check([] {
    const Size size{*rc::gen::inRange(1, 20), *rc::gen::inRange(1, 20)};
    const auto seed = *rc::gen::arbitrary<uint32_t>();
    SiteCosts problem{random_labels(size, seed), random_labels(size, ~seed),
                      16 * *rc::gen::inRange(0, 4)};
    for (const Move move :
         {Move{.kind = Operator::pixels_jump, .reach = 50, .tries = 3},
          Move{.kind = Operator::propagation, .step = 3},
          Move{.kind = Operator::local_move, .step = 2}, Move{Operator::propagation}}) {
      const int64_t before = problem.energy();
      problem.improve(move, 1);
      RC_ASSERT(problem.energy() <= before);
    }
  }));
}

TEST(SiteSearch, LocalMovesReachTheOptimumOfAConvexEnergy) {
  SiteCosts problem{random_labels({9, 8}, 1), random_labels({9, 8}, 2), 0};
  problem.improve({Operator::local_move}, 64);
  EXPECT_EQ(problem.energy(), 0);
}

TEST(SiteSearch, PropagationSpreadsOneGoodLabel) {
  SiteCosts problem{{9, 8, 1, {500, -300}}, {9, 8}, 16};
  problem.labels.at(2, 6) = {500, -300};
  problem.improve({Operator::propagation}, 8);
  EXPECT_EQ(problem.energy(), 0);
}

TEST(SiteSearch, JumpsCrossLongDistancesInEveryDirection) {
  for (const Label target : {Label{900, -700}, Label{-800, 600}}) {
    SiteCosts problem{{9, 8, 1, target}, {9, 8}, 0};
    const int64_t before = problem.energy();
    problem.improve({.kind = Operator::pixels_jump, .reach = 1000, .tries = 4}, 16);
    EXPECT_LT(problem.energy(), before / 10);
  }
}

}  // namespace
}  // namespace cellular::testing
