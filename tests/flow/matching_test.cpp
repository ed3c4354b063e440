// The search on nodes.
#include "flow/patches.h"

namespace cellular::testing::patches {
namespace {

TEST_F(FlowMatching, ANodeStartsFromTheFieldOrFromAGuessThatMatchesClearlyBetter) {
  const auto expected = computed<Label>(kNodes, 2, [&](int x, int y, int way) {
    const Position at = pixel_of(x, y);
    const Label own = label_in(field_, at.x, at.y, way);
    const Label guess = way == 0 ? Label{32, 8} : Label{-32, -8};
    const int own_cost = cost(at, way, own);
    return stays_in_frame(at, guess) && cost(at, way, guess) < own_cost - own_cost / 8 ? guess
                                                                                       : own;
  });
  const auto vectors = computed<float>({2 * kSize.width, kSize.height}, 1,
                                       [](int x, int, int) { return x % 2 == 0 ? 2 : 0.5; });
  for (Bench& on : benches()) {
    const Nodes nodes{frames_on(on), on.blank<Label>(kNodes, 2), on.blank<int32_t>(kNodes, 2),
                      kSpacing};
    const Guess guess{on.plane(vectors).corner(kSize.width, kSize.height)};
    on.launch(SeedNodes{nodes, on.plane(field_), guess, 0}, kNodes, 2);
    EXPECT_TRUE(download(*on.executor, nodes.labels, 2) == expected) << on.name;
    EXPECT_TRUE(on.holds(nodes.costs, costs_of(expected)));
  }
}

TEST_F(FlowMatching, ANodeTakesEachProposalThatLowersItsEnergy) {
  constexpr int kWeight = 300;
  constexpr int kCap = 60;
  constexpr int kJumps = 12;
  constexpr int kReach = 160;
  constexpr int kSeed = 7;
  constexpr int kSettledWithin = 60;
  constexpr int kLevel = 2;
  constexpr int kRound = 2;
  constexpr std::array<Position, 4> kSides{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  const Pixels<Label> before = random_labels(5);
  const auto expected = computed<Label>(kNodes, 2, [&](int x, int y, int way) {
    Label best = before.at(x, y, way);
    const auto agrees = [&](Position side) {
      return distance(best, before.clamped(x + side.x, y + side.y, way)) < kSettledWithin;
    };
    if ((x + y) % 2 == 0 || std::ranges::all_of(kSides, agrees)) return best;
    const auto energy = [&](Label label) {
      int distances = 0;
      for (const auto [dx, dy] : kSides)
        distances += std::min(distance(label, before.clamped(x + dx, y + dy, way)), kCap);
      const int data = cost(pixel_of(x, y), way, label);
      return (data <= kChanceCost ? data : kChanceCost + (data - kChanceCost) / 4) +
             distances * kWeight / 16;
    };
    const auto propose = [&](Label label, int margin = 0) {
      if (distance(label, best) >= 8 && energy(label) + margin < energy(best)) best = label;
    };
    for (const auto [dx, dy] : kSides) {
      const int column = x + 3 * dx;
      const int row = y + 3 * dy;
      if (column >= 0 && column < kNodes.width && row >= 0 && row < kNodes.height)
        propose(before.at(column, row, way));
    }
    for (const auto [dx, dy] : kSides)
      propose(Label::saturated(best.u + 16 * dx, best.v + 16 * dy));
    for (int draw = 0; draw < kJumps; ++draw) {
      const uint64_t bits = random_bits(kSeed, kLevel << 16 | kRound, y * kNodes.width + x, draw);
      const int reach = kReach >> (kRound + draw) % 4;
      const auto offset = [&](uint64_t part) {
        return static_cast<int>(std::floor(static_cast<int16_t>(part) / 32768. * reach));
      };
      const Label jump = Label::saturated(best.u + offset(bits), best.v + offset(bits >> 16));
      if (stays_in_frame(pixel_of(x, y), jump)) propose(jump, cost(pixel_of(x, y), way, best) / 12);
    }
    return best;
  });
  ASSERT_FALSE(expected == before);
  const Moves moves =
      Moves::of(Move{.kind = Operator::propagation, .step = 3},
                Move{.kind = Operator::local_move, .step = 16},
                Move{.kind = Operator::pixels_jump, .reach = kReach, .tries = kJumps});
  for (Bench& on : benches()) {
    const Nodes nodes{frames_on(on), on.plane(before), on.plane(costs_of(before)), kSpacing};
    const Round round{kLevel, kRound, 0, moves, {}, {.colour = 1}};
    on.launch(
        ImproveNodes{
            nodes, {nodes.labels, nodes.costs, kWeight, kCap, 8, kSeed, round}, kSettledWithin},
        {kNodes.width / 2, kNodes.height}, 2);
    EXPECT_TRUE(download(*on.executor, nodes.labels, 2) == expected) << on.name;
    EXPECT_TRUE(on.holds(nodes.costs, costs_of(expected)));
  }
}

TEST_F(FlowMatching, APixelTakesTheBestOfItsOwnFlowAndItsNodesDistinctLabels) {
  const Pixels<Label> labels = random_labels(6);
  for (int y = 0; y < kSize.height; ++y) set_flow(field_, 42, y, 0, {40, 20});
  Pixels<float> expected = field_;
  for (const auto [x, y] : positions(kSize)) {
    for (const int way : {0, 1}) {
      std::vector<Label> distinct;
      const auto is_known = [&](Label label) {
        return std::ranges::any_of(distinct,
                                   [&](Label other) { return distance(label, other) <= 16; });
      };
      for (const auto [dx, dy] : {Position{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
        const Label label = labels.clamped(x / kSpacing + dx, y / kSpacing + dy, way);
        if (!is_known(label)) distinct.push_back(label);
      }
      const Label own = label_in(field_, x, y, way);
      const auto middle = [](int i, int side) {
        return (i / kSpacing * kSpacing + std::min((i / kSpacing + 1) * kSpacing, side)) / 2;
      };
      if (distinct.size() == 1 &&
          (is_known(own) ||
           is_known(label_in(field_, middle(x, kSize.width), middle(y, kSize.height), way))))
        continue;
      std::erase_if(distinct, [&](Label label) { return distance(label, own) < 8; });
      if (distinct.empty()) continue;
      const auto cost_here = [&, at = Position{x, y}](Label label) {
        return cost(at, way, label, true);
      };
      const Label best = std::ranges::min(distinct, {}, cost_here);
      if (cost_here(best) < cost_here(own) - 100) set_flow(expected, x, y, way, best);
    }
  }
  for (Bench& on : benches()) {
    const Plane<float> field = on.plane(field_);
    on.launch(ChoosePixels{{frames_on(on), on.plane(labels), {}, kSpacing}, field, 17}, kNodes, 2);
    EXPECT_TRUE(on.holds(field, expected));
  }
}

}  // namespace
}  // namespace cellular::testing::patches
