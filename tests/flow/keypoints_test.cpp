#include "flow/keypoints.h"

#include <bit>

#include "flow/patches.h"

namespace cellular::testing::patches {
namespace {

constexpr Size kSquares{kSize.width / 4, kSize.height / 4};

class FlowKeypoints : public FlowMatching {
 protected:
  static Position position_of(int place) { return {column_of(place), row_of(place)}; }

  // The cost of the guides, in place of the textures.
  int tones(Position at, int way, Label label) {
    std::swap(textures_, guides_);
    const int found = cost(at, way, label);
    std::swap(textures_, guides_);
    return found;
  }

  template <class Cost>
  static int refined(Label& label, const Cost& cost_of) {
    for (const auto [du, dv] : {Position{-8, 0}, {8, 0}, {0, -8}, {0, 8}}) {
      const Label beside = Label::saturated(label.u + du, label.v + dv);
      if (cost_of(beside) < cost_of(label)) label = beside;
    }
    return cost_of(label);
  }

  // As the texture moves: 2 to the right and 1 down.
  Pixels<int32_t> places_ = computed<int32_t>(kSquares, 4, [](int x, int y, int layer) {
    return place_of(4 * x + layer % 2 + layer / 2 * 2, 4 * y + 1 + layer / 2);
  });
  Pixels<Label> labels_ = random_labels(9);
};

TEST_F(FlowKeypoints, EachSquareHasItsExtremeLaplaciansAndTheGradientsAroundThem) {
  constexpr Size kWide{83, 26};
  constexpr Size kGrid{20, 6};
  const auto luma = computed<uint8_t>(kWide, 2, [](int x, int y, int frame) {
    return x < 12 ? 9 : random_bits(1, frame, x, y) % 12;
  });
  const auto extreme = [&](int x, int y, int layer) {
    std::pair<int, Position> best{0, {4 * x, 4 * y}};
    for (const Position in : positions({4, 4})) {
      const auto at = [&](int dx, int dy) {
        return luma.clamped(4 * x + in.x + dx, 4 * y + in.y + dy, layer / 2);
      };
      const int strength =
          (4 * at(0, 0) - at(-1, 0) - at(1, 0) - at(0, -1) - at(0, 1)) * (layer % 2 == 0 ? 1 : -1);
      if (strength >= best.first) best = {strength, {4 * x + in.x, 4 * y + in.y}};
    }
    return best;
  };
  const auto inner = [&](Position at) {
    return Position{std::clamp(at.x, 4, kWide.width - 4), std::clamp(at.y, 4, kWide.height - 4)};
  };
  const auto places = computed<int32_t>(kGrid, 4, [&](int x, int y, int layer) {
    const auto [strength, at] = extreme(x, y, layer);
    return strength >= 2 && inner(at).x == at.x && inner(at).y == at.y ? place_of(at.x, at.y) : -1;
  });
  const auto descriptors = computed<int32_t>(kGrid, 32, [&](int x, int y, int layer) {
    const Position centre = inner(extreme(x, y, layer / 8).second);
    std::array<uint8_t, 4> bytes{};
    for (int i = 0; i < 4; ++i) {
      int rise = 0;
      for (const auto [dx, dy] : positions({2, 2})) {
        rise += ((i % 2 == 0 ? dx : dy) * 2 - 1) *
                luma.at(centre.x - 4 + layer % 2 * 4 + i / 2 * 2 + dx,
                        centre.y - 4 + layer % 8 / 2 * 2 + dy, layer / 16);
      }
      bytes.at(i) = static_cast<uint8_t>(std::clamp(128 + 16 * rise, 0, 255));
    }
    return std::bit_cast<int32_t>(bytes);
  });
  for (Bench& on : benches()) {
    const Plane<uint8_t> both = on.plane(luma);
    const FindKeypoints find{
        {{{both, {}, {}}, {both.layer(1), {}, {}}}},
        {on.blank<int32_t>(kGrid, 4), on.blank<int32_t>(kGrid, 32), {}, {}, {}}};
    on.launch(find, kGrid, 2);
    EXPECT_TRUE(on.holds(find.keypoints.place, places));
    EXPECT_TRUE(on.holds(find.keypoints.descriptors, descriptors));
  }
}

TEST_F(FlowKeypoints, APoorlyExplainedOneFindsTheNearestDescriptorOfItsKind) {
  const auto bytes = uniform<uint8_t>(kSquares, 128, 0, 3, 2);
  const auto costs =
      uniform<int32_t>(kNodes, 2, MatchKeypoints::kPoorCost - 1, MatchKeypoints::kPoorCost + 2, 3);
  places_.at(3, 2, 1) = Keypoints::kNone;
  const auto expected = computed<int32_t>(kSquares, 4, [&](int x, int y, int layer) {
    const Position at = position_of(places_.at(x, y, layer));
    const Label label = labels_.at(x, y, layer / 2);
    if (places_.at(x, y, layer) < 0 || costs.at(x, y, layer / 2) < MatchKeypoints::kPoorCost ||
        (stays_in_frame(at, label) && tones(at, layer / 2, label) < MatchKeypoints::kPoorTones)) {
      return -1;
    }
    const Position best = std::ranges::min(positions(kSquares), {}, [&](Position other) {
      int total = 0;
      for (int i = 0; i < 32; ++i) {
        total +=
            abs(bytes.at(x, y, 32 * layer + i) - bytes.at(other.x, other.y, 32 * (layer ^ 2) + i));
      }
      return total;
    });
    return place_of(best.x, best.y);
  });
  const auto words = computed<int32_t>(kSquares, 32, [&](int x, int y, int layer) {
    int word = 0;
    for (int i = 0; i < 4; ++i) word |= bytes.at(x, y, 4 * layer + i) << 8 * i;
    return word;
  });
  for (Bench& on : benches()) {
    const MatchKeypoints match{
        {on.plane(places_), on.plane(words), on.blank<int32_t>(kSquares, 4), {}, {}},
        {frames_on(on), on.plane(labels_), on.plane(costs), kSpacing}};
    on.launch(match, {kSquares.height, 1}, 4);
    EXPECT_TRUE(on.holds(match.keypoints.match, expected));
  }
}

TEST_F(FlowKeypoints, AMutualMatchGetsVotesByHowMuchBetterItIsThanItsNodesLabel) {
  constexpr JudgeKeypoints::Percentages kOfTones{120, 110};
  const auto matches = computed<int32_t>(kSquares, 4, [](int x, int y, int layer) {
    return x == 4 ? Keypoints::kNone : place_of(x == 7 && layer < 2 ? 6 : x, y);
  });
  Pixels<Label> motions(kSquares.width, kSquares.height, 4);
  const auto votes = computed<int32_t>(kSquares, 4, [&](int x, int y, int layer) {
    const int way = layer / 2;
    const Position at = position_of(places_.at(x, y, layer));
    Label motion = way == 0 ? Label{32, 16} : Label{-32, -16};
    Label own = labels_.at(x, y, way);
    if (x == 4 || x == 7 || distance(motion, own) < PlantKeypoints::kSameMotion) return 0;
    const auto of_texture = [&](Label label) { return cost(at, way, label); };
    const double new_cost = refined(motion, of_texture);
    const double own_cost = refined(own, of_texture);
    motions.at(x, y, layer) = motion;
    const bool is_fair = new_cost < 0.9 * own_cost && new_cost < JudgeKeypoints::kMostCost;
    if (!stays_in_frame(at, own)) return is_fair ? 1 : 0;
    const auto of_tones = [&](Label label) { return tones(at, way, label); };
    const double percent =
        100. * (refined(motion, of_tones) + JudgeKeypoints::kToneNoise) / refined(own, of_tones);
    if (percent < kOfTones[1] && new_cost < 0.75 * own_cost && new_cost < JudgeKeypoints::kMostCost)
      return 2;
    return percent < kOfTones[0] && is_fair ? 1 : 0;
  });
  for (const int count : {0, 1, 2}) ASSERT_GT(std::ranges::count(votes.values, count), 10) << count;
  for (Bench& on : benches()) {
    const Keypoints keypoints{on.plane(places_),
                              {},
                              on.plane(matches),
                              on.plane(Pixels<Label>(kSquares.width, kSquares.height, 4)),
                              on.blank<int32_t>(kSquares, 4)};
    on.launch(JudgeKeypoints{keypoints, {frames_on(on), on.plane(labels_), {}, kSpacing}, kOfTones},
              kSquares, 4);
    EXPECT_TRUE(on.holds(keypoints.votes, votes));
    EXPECT_TRUE(download(*on.executor, keypoints.motion, 4) == motions) << on.name;
  }
}

TEST_F(FlowKeypoints, ANodeTakesANearbyMotionThatHasTwoVotesAndMatchesClearlyBetter) {
  // A lone vote, two that support each other, and a double vote for a wrong motion.
  Pixels<int32_t> votes(kSquares.width, kSquares.height, 2);
  Pixels<Label> motions(kSquares.width, kSquares.height, 2, {32, 16});
  votes.at(1, 1, 0) = votes.at(5, 1, 1) = votes.at(7, 3, 0) = 1;
  votes.at(2, 3, 0) = 2;
  motions.at(2, 3, 0) = {-48, -32};
  labels_ = Pixels<Label>(kNodes.width, kNodes.height, 2, {-16, 0});
  const auto expected = computed<Label>(kNodes, 2, [&](int x, int y, int way) {
    const auto is_beside = [&](int column, int row) {
      return abs(pixel_of(x, y).x / 4 - column) <= 1 && abs(pixel_of(x, y).y / 4 - row) <= 1;
    };
    return way == 0 && (is_beside(5, 1) || is_beside(7, 3)) ? Label{32, 16} : Label{-16, 0};
  });
  for (Bench& on : benches()) {
    const Nodes nodes{frames_on(on), on.plane(labels_), on.plane(costs_of(labels_)), kSpacing};
    on.launch(PlantKeypoints{{{}, {}, {}, on.plane(motions), on.plane(votes)}, nodes}, kNodes);
    EXPECT_TRUE(download(*on.executor, nodes.labels, 2) == expected) << on.name;
    EXPECT_TRUE(on.holds(nodes.costs, costs_of(expected)));
  }
}

}  // namespace
}  // namespace cellular::testing::patches
