#include "imaging/confidence.h"

#include "support/bench.h"

namespace cellular::testing {
namespace {

TEST(Confidence, IsTheLogisticFunctionOfTheWeightedRootsOfTwoLevels) {
  constexpr Size kSize{147, 29};
  constexpr Size kHalf{74, 15};
  const std::array cues{uniform<uint8_t>(kSize, Regression::kCues, 0, 255, 19),
                        uniform<uint8_t>(kHalf, Regression::kCues, 0, 255, 20)};
  const Array<float, Regression::kCues> weights{0.3F, -0.2F, 0.1F, 0.05F, -0.15F, 0.02F};
  const auto terms = [&](int level, int x, int y) {
    double total = 0;
    for (int c = 0; c < Regression::kCues; ++c)
      total += weights[c] * std::sqrt(cues.at(level).clamped(x, y, c));
    return total;
  };
  const auto has_result = uniform<uint8_t>(kSize, 1, 0, 1, 21, 255);
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    double log_odds = terms(0, x, y) - 2;
    for (const auto [i, j] : positions({3, 3})) {
      const auto share = [](int fine, int coarse) {
        return std::max(1 - std::abs((fine - 0.5) / 2 - coarse), 0.);
      };
      log_odds += share(x, x / 2 + i - 1) * share(y, y / 2 + j - 1) *
                  terms(1, x / 2 + i - 1, y / 2 + j - 1);
    }
    return has_result.at(x, y) / (1 + std::exp(log_odds));
  });
  for (Bench& on : benches()) {
    const SumErrorOdds half{{on.plane(cues[1]), weights, {}, -2}, on.blank<float>(kHalf)};
    const WeighConfidence full{{on.plane(cues[0]), weights, half.sum, 0}, on.plane(has_result)};
    on.launch(half, kHalf);
    on.launch(full, kSize);
    EXPECT_TRUE(on.holds(full.confidence, expected, 0.75));
  }
}

}  // namespace
}  // namespace cellular::testing
