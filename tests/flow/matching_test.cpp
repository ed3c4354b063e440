// The kernels that match patches, against a cost that is summed byte by byte.
#include "flow/matching.h"

#include <algorithm>
#include <array>

#include "flow/occlusion.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{45, 22};
constexpr int kSpacing = 4;
constexpr Size kNodes{12, 6};

Label label_in(const Pixels<float>& field, int x, int y, int way) {
  return Label::saturated(static_cast<int>(16 * field.at(x, y, 2 * way)),
                          static_cast<int>(16 * field.at(x, y, 2 * way + 1)));
}

void set_flow(Pixels<float>& field, int x, int y, int way, Label label) {
  field.at(x, y, 2 * way) = label.u / 16.F;
  field.at(x, y, 2 * way + 1) = label.v / 16.F;
}

Position pixel_of(int column, int row) {
  return {std::clamp(column * kSpacing + 2, 3, kSize.width - 4),
          std::clamp(row * kSpacing + 2, 3, kSize.height - 4)};
}

bool stays_in_frame(Position at, Label label) {
  const double x = at.x + label.u / 16. + 0.5;
  const double y = at.y + label.v / 16. + 0.5;
  return x >= 0 && x < kSize.width && y >= 0 && y < kSize.height;
}

class FlowMatching : public ::testing::Test {
 protected:
  // Of the patch at `at` in frame `way`, from the mean of two patches of frame `other`.
  int difference(Position at, int way, int other, Position a, Position b, bool is_weighted) const {
    int64_t total = 0;
    int weights = 0;
    for (const auto [i, j] : positions({8, is_weighted ? 5 : 4})) {
      const int x = at.x + i - 4;
      const int y = at.y + (is_weighted ? j - 2 : 2 * j - 3);
      int unlike = 0;
      int gap = 0;
      for (int c = 0; c < 4; ++c) {
        unlike += abs(guides_.clamped(x, y, 4 * way + c) - guides_.at(at.x, at.y, 4 * way + c));
        const int pair = textures_.clamped(x + a.x, y + a.y, 4 * other + c) +
                         textures_.clamped(x + b.x, y + b.y, 4 * other + c);
        gap += abs(textures_.clamped(x, y, 4 * way + c) - (pair + 1) / 2);
      }
      const int weight = is_weighted ? std::max(23 - unlike, 1) * std::min({i + 1, 9 - i, 4}) : 1;
      total += weight * gap;
      weights += weight;
    }
    return static_cast<int>(total * ((32 << 20) / weights) >> 20);
  }

  int one_pixel_cost(Position at, int way, bool is_weighted) const {
    return difference(at, way, way, {1, 0}, {1, 1}, is_weighted);
  }

  int cost(Position at, int way, Label label, bool is_weighted = false) const {
    if (!stays_in_frame(at, label)) return one_pixel_cost(at, way, is_weighted) * 13 / 16;
    const auto whole = [&](double bias) {
      return Position{static_cast<int>(std::floor(label.u / 16. + bias)),
                      static_cast<int>(std::floor(label.v / 16. + bias))};
    };
    return difference(at, way, 1 - way, whole(0.25), whole(0.75), is_weighted);
  }

  FramePair frames_on(Bench& on) const {
    const auto packed = [&](const Pixels<uint8_t>& bytes, int frame) {
      constexpr int kMargin = FlowFeatures::kMargin;
      Plane<int32_t> plane = on.plane(
          computed<int32_t>({kSize.width, kSize.height + 2 * kMargin}, 1, [&](int x, int y, int) {
            uint32_t word = 0;
            for (int c = 0; c < 4; ++c)
              word |= uint32_t{bytes.clamped(x, y - kMargin, 4 * frame + c)} << 8 * c;
            return word;
          }));
      return Plane<int32_t>{plane.row(kMargin), kSize.width, kSize.height, plane.pitch};
    };
    return {{{{}, packed(guides_, 0), packed(textures_, 0)},
             {{}, packed(guides_, 1), packed(textures_, 1)}}};
  }

  // The second frame is the first, moved by (2, 1), with some noise.
  static Pixels<uint8_t> moving_texture() {
    const auto first = uniform<uint8_t>(kSize, 4, 0, 200, 1);
    const auto grain = uniform<uint8_t>(kSize, 4, 0, 55, 2);
    return computed<uint8_t>(kSize, 8, [&](int x, int y, int c) {
      return c < 4 ? first.at(x, y, c) + 27
                   : first.clamped(x - 2, y - 1, c - 4) + grain.at(x, y, c - 4);
    });
  }

  static Pixels<Label> random_labels(uint32_t seed) {
    const auto parts = uniform<int>(kNodes, 4, -70, 70, seed);
    return computed<Label>(kNodes, 2, [&](int x, int y, int way) {
      // The last columns agree, so that pixels meet nodes with one motion too.
      return x > 8 ? Label{32, 16}
                   : Label::saturated(parts.at(x, y, 2 * way), parts.at(x, y, 2 * way + 1));
    });
  }

  Pixels<int32_t> costs_of(const Pixels<Label>& labels) const {
    return computed<int32_t>(kNodes, 2, [&](int x, int y, int way) {
      return cost(pixel_of(x, y), way, labels.at(x, y, way));
    });
  }

  Pixels<uint8_t> textures_ = moving_texture();
  Pixels<uint8_t> guides_ = uniform<uint8_t>(kSize, 8, 100, 112, 3);
  Pixels<float> field_ = uniform<float>(kSize, 4, -90, 90, 4, 1. / 16);
};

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
  constexpr int kLevel = 2;
  constexpr int kRound = 2;
  constexpr std::array<Position, 4> kSides{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  const Pixels<Label> before = random_labels(5);
  const auto expected = computed<Label>(kNodes, 2, [&](int x, int y, int way) {
    Label best = before.at(x, y, way);
    if ((x + y) % 2 == 0) return best;
    const auto energy = [&](Label label) {
      int distances = 0;
      for (const auto [dx, dy] : kSides)
        distances += std::min(distance(label, before.clamped(x + dx, y + dy, way)), kCap);
      return cost(pixel_of(x, y), way, label) + distances * kWeight / 16;
    };
    const auto propose = [&](Label label, int margin = 0) {
      if (distance(label, best) >= 8 && energy(label) + margin < energy(best)) best = label;
    };
    const Label opposite = before.clamped(x - 1, y, 1 - way);
    const Label reversed = Label::saturated(-opposite.u, -opposite.v);
    if (x > 0 && stays_in_frame(pixel_of(x, y), reversed)) propose(reversed);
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
    on.launch(ImproveNodes{nodes, {nodes.labels, nodes.costs, kWeight, kCap, 8, kSeed, round}},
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
      if (distinct.size() == 1 && is_known(own)) continue;
      const auto cost_here = [&, at = Position{x, y}](Label label) {
        return cost(at, way, label, true);
      };
      const Label best = std::ranges::min(distinct, {}, cost_here);
      if (cost_here(best) < cost_here(own) - 16) set_flow(expected, x, y, way, best);
    }
  }
  for (Bench& on : benches()) {
    const Plane<float> field = on.plane(field_);
    on.launch(ChoosePixels{{frames_on(on), on.plane(labels), {}, kSpacing}, field},
              {kNodes.width, kSize.height}, 2);
    EXPECT_TRUE(on.holds(field, expected));
  }
}

TEST_F(FlowMatching, TheFillIsTakenUnlessItIsTheSameMotionOrMatchesFarWorse) {
  const auto filled = uniform<float>(kSize, 4, -90, 90, 7, 1. / 16);
  const auto distances = uniform<int32_t>(kSize, 2, 0, 3, 8);
  for (const auto [x, y] : positions({kSize.width, 8})) set_flow(field_, x, y + 5, 0, {32, 16});
  Pixels<float> expected = field_;
  int defended = 0;
  for (const auto [x, y] : positions(kSize)) {
    for (const int way : {0, 1}) {
      const Position at{x, y};
      const Label own = label_in(field_, x, y, way);
      const Label offer = label_in(filled, x, y, way);
      if (distances.at(x, y, way) == 0 || distance(own, offer) < 32) continue;
      const int own_cost = 16 * cost(at, way, own, true);
      const bool is_defended = stays_in_frame(at, own) && stays_in_frame(at, offer) &&
                               own_cost < 14 * one_pixel_cost(at, way, true) &&
                               own_cost < 9 * cost(at, way, offer, true);
      defended += is_defended ? 1 : 0;
      if (!is_defended) set_flow(expected, x, y, way, offer);
    }
  }
  ASSERT_GT(defended, 50);
  for (Bench& on : benches()) {
    const Fill fill{frames_on(on),   {}, nullptr, on.plane(field_), on.plane(distances),
                    on.plane(filled)};
    on.launch(AcceptFill{fill}, {ceil_div(kSize.width, AcceptFill::kRun), kSize.height}, 2);
    EXPECT_TRUE(on.holds(fill.field, expected));
  }
}

}  // namespace
}  // namespace cellular::testing
