#include "imaging/pyramid.h"

#include <gtest/gtest.h>

#include <numeric>

#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

// The filter `taps` both ways, whose first tap is at `first`, at every `step`th pixel.
template <class Kernel>
void expect_separable_filter(const std::vector<int>& taps, int first, int step) {
  const int side = static_cast<int>(taps.size());
  const int total = std::accumulate(taps.begin(), taps.end(), 0);
  for (const Size size : {Size{1, 1}, Size{2, 5}, Size{131, 6}}) {
    const Pixels<uint8_t> pixels = noise<uint8_t>(size, 2, 1);
    Pixels<uint8_t> expected(ceil_div(size.width, step), ceil_div(size.height, step), 2);
    for (const auto [x, y] : positions({expected.width, expected.height})) {
      for (int c = 0; c < 2; ++c) {
        int sum = total * total / 2;
        for (const auto [i, j] : positions({side, side})) {
          sum += taps[i] * taps[j] * pixels.clamped(step * x + first + i, step * y + first + j, c);
        }
        expected.at(x, y, c) = sum / (total * total);
      }
    }
    for (const auto& [name, executor] : every_lane_layer()) {
      Workspace workspace(*executor);
      const Plane<uint8_t> to = workspace.plane<uint8_t>(expected.width, expected.height, 2);
      executor->launch(Kernel{upload(workspace, pixels), to, 1}, {to.width, to.height, 2});
      EXPECT_TRUE(download(*executor, to, 2) == expected) << name << " at " << size;
    }
  }
}

TEST(Pyramid, HalveBoxIsTheMeanOfFour) { expect_separable_filter<HalveBox>({1, 1}, 0, 2); }
TEST(Pyramid, HalveSmoothIsBinomial) { expect_separable_filter<HalveSmooth>({1, 3, 3, 1}, -1, 2); }
TEST(Pyramid, SoftenKeepsTheSize) { expect_separable_filter<Soften>({1, 6, 1}, -1, 1); }

}  // namespace
}  // namespace cellular::testing
