// The flow's dense kernels against their definitions.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "flow/field.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{71, 37};

// From -reach to reach.
Pixels<float> random_field(Size size, int layers, float reach) {
  const Pixels<uint16_t> random = noise<uint16_t>(size, layers, 4);
  Pixels<float> field(size.width, size.height, layers);
  for (size_t i = 0; i < random.values.size(); ++i)
    field.values[i] = (random.values[i] / 32768.F - 1) * reach;
  return field;
}

class FlowKernels : public ::testing::Test {
 protected:
  Plane<float> field(int layers) {
    return workspace.plane<float>(kSize.width, kSize.height, layers);
  }
  static Grid pixels(int layers) { return {kSize.width, kSize.height, layers}; }
  FramePair frames_guided_by(const Pixels<int32_t>& guide) {
    const FlowFeatures frame{{}, upload(workspace, guide), {}};
    return {frame, frame};
  }

  std::shared_ptr<Executor> executor = host_executor();
  Workspace workspace{*executor};
};

TEST_F(FlowKernels, EnlargingIsBilinearAndDoublesTheMotion) {
  const Pixels<float> coarse = random_field({36, 19}, 1, 5);
  const Plane<float> to = field(1);
  executor->launch(EnlargeField{upload(workspace, coarse), to}, pixels(1));
  const Pixels<float> fine = download(*executor, to);
  for (const auto [x, y] : positions(kSize)) {
    double expected = 0;
    for (const auto [i, j] : positions({3, 3})) {
      const auto tent = [](int pixel, int tap) {
        return std::max(0., 1 - std::abs(pixel / 2. - 0.25 - tap));
      };
      const int column = x / 2 + i - 1;
      const int row = y / 2 + j - 1;
      expected += 2 * tent(x, column) * tent(y, row) * coarse.clamped(column, row);
    }
    ASSERT_NEAR(fine.at(x, y), expected, 1e-5);
  }
}

TEST_F(FlowKernels, TheMedianEqualsSorting) {
  const Pixels<float> before = random_field(kSize, 1, 5);
  const Plane<float> to = field(1);
  executor->launch(MedianOfField{upload(workspace, before), to}, pixels(1));
  const Pixels<float> after = download(*executor, to);
  for (const auto [x, y] : positions(kSize)) {
    std::vector<float> window;
    for (const auto [i, j] : positions({3, 3}))
      window.push_back(before.clamped(x + i - 1, y + j - 1));
    std::sort(window.begin(), window.end());
    ASSERT_EQ(after.at(x, y), window[4]);
  }
}

TEST_F(FlowKernels, TheWeightedMedianMovesAnEdgeOntoTheFramesEdge) {
  Pixels<float> before(kSize.width, kSize.height, 2);
  Pixels<int32_t> guide(kSize.width, kSize.height);
  for (const auto [x, y] : positions(kSize)) {
    before.at(x, y, 0) = before.at(x, y, 1) = x < 32 ? -3.F : 4.F;
    guide.at(x, y) = x < 30 ? 0x101010 : 0x909090;
  }
  const Plane<float> to = field(2);
  executor->launch(
      WeightedMedianOfField{upload(workspace, before), to, frames_guided_by(guide), {}}, pixels(1));
  const Pixels<float> after = download(*executor, to, 2);
  for (const auto [x, y] : positions(kSize))
    ASSERT_NEAR(after.at(x, y, y % 2), x < 30 ? -3 : 4, 0.01) << x;
}

TEST_F(FlowKernels, WarpingIsBicubicConvolution) {
  const Pixels<uint8_t> luma = noise<uint8_t>(kSize, 2, 1);
  const Pixels<float> flow = random_field(kSize, 2, 9);
  const Plane<uint8_t> channels = upload(workspace, luma);
  const Plane<float> warped = field(2);
  executor->launch(
      WarpFrames{
          {{{channels, {}, {}}, {channels.layer(1), {}, {}}}}, upload(workspace, flow), warped},
      pixels(1));

  // The outer taps are Keys's. The inner ones make the taps sum to 1, and their centre the
  // position.
  const auto tap = [](double position, int i) {
    const double t = position - std::floor(position);
    const auto lobe = [](double d) { return -0.6 * (((d - 5) * d + 8) * d - 4); };
    const double third = t + lobe(1 + t) - 2 * lobe(2 - t);
    return std::array{lobe(1 + t), 1 - lobe(1 + t) - third - lobe(2 - t), third, lobe(2 - t)}[i];
  };
  double error = 0;
  const Pixels<float> result = download(*executor, warped, 2);
  for (const auto [x, y] : positions(kSize)) {
    const double to_x = std::clamp(x + 1. * flow.at(x, y, 0), 0., kSize.width - 1.);
    const double to_y = std::clamp(y + 1. * flow.at(x, y, 1), 0., kSize.height - 1.);
    double moved = 0;
    for (const auto [i, j] : positions({4, 4})) {
      const int column = static_cast<int>(to_x) + i - 1;
      const int row = static_cast<int>(to_y) + j - 1;
      moved += tap(to_x, i) * tap(to_y, j) * luma.clamped(column, row, 1);
    }
    error += std::abs(result.at(x, y, 1) - (moved - luma.at(x, y)));
    ASSERT_NEAR(result.at(x, y, 0) - result.at(x, y, 1) / 2, luma.at(x, y), 1e-3);
  }
  // The horizontal taps have 6 bits, and this is noise at full contrast.
  EXPECT_LT(error / (kSize.width * kSize.height), 1.5);
}

// The residual of a linear model is exactly linear in the flow, so the solution is known.
TEST_F(FlowKernels, RelaxationSolvesALinearisedShiftAcrossTiles) {
  constexpr double kU = 0.3;
  constexpr double kV = -0.2;
  Pixels<float> warped(kSize.width, kSize.height, 2);
  for (const auto [x, y] : positions(kSize)) {
    const auto mean = [](int i, int j) {
      return 40 * std::sin(i * 0.7) + 40 * std::cos(j * 0.8 + i * 0.1);
    };
    warped.at(x, y, 0) = static_cast<float>(mean(x, y));
    warped.at(x, y, 1) = static_cast<float>(-kU * (mean(x + 1, y) - mean(x - 1, y)) / 2 -
                                            kV * (mean(x, y + 1) - mean(x, y - 1)) / 2);
  }
  const Plane<float> to = field(2);
  executor->launch(Relax{frames_guided_by({kSize.width, kSize.height}), upload(workspace, warped),
                         upload(workspace, Pixels<float>(kSize.width, kSize.height, 2)), to, 40},
                   RelaxTile::cover(kSize.width, kSize.height, 1));
  const Pixels<float> flow = download(*executor, to, 2);
  for (const auto [x, y] : positions({kSize.width - 10, kSize.height - 10})) {
    ASSERT_NEAR(flow.at(x + 5, y + 5, 0), kU, 0.02) << x + 5 << ',' << y + 5;
    ASSERT_NEAR(flow.at(x + 5, y + 5, 1), kV, 0.02) << x + 5 << ',' << y + 5;
  }
}

TEST_F(FlowKernels, APatchThatDoesNotComeBackIsFilledFromItsOwnColour) {
  Pixels<float> flow(kSize.width, kSize.height, 4);
  Pixels<int32_t> guide(kSize.width, kSize.height);
  const auto in_patch = [](int x, int y, int margin) {
    return std::abs(x - 36) <= 6 + margin && std::abs(y - 18) <= 4 + margin;
  };
  const auto truth = [](int x) { return x < 33 ? 0.125F : -0.125F; };
  for (const auto [x, y] : positions(kSize)) {
    flow.at(x, y, 0) = in_patch(x, y, 0) ? 7 : truth(x);
    guide.at(x, y) = x < 33 ? 0x101010 : 0x909090;
  }
  const Fill fill{frames_guided_by(guide), workspace.plane<int32_t>(kSize.width, kSize.height),
                  upload(workspace, flow)};
  const Plane<int32_t> failed = workspace.plane<int32_t>(kSize.width, kSize.height);
  executor->launch(CheckBothWays{fill.field, failed}, pixels(1));
  executor->launch(MarkOccluded{failed, fill.distance}, pixels(1));
  executor->launch(FillAlongColumns{fill}, {kSize.width});
  executor->launch(FillAlongRows{fill}, {kSize.height});

  const Pixels<int32_t> distance = download(*executor, fill.distance);
  const Pixels<float> filled = download(*executor, fill.field);
  for (const auto [x, y] : positions(kSize)) {
    ASSERT_EQ(filled.at(x, y), truth(x)) << x << ',' << y;
    const int steps = std::min({x < 33 ? x - 28 : 44 - x, y - 12, 24 - y});
    ASSERT_EQ(distance.at(x, y), in_patch(x, y, 1) ? 2 * steps : 0) << x << ',' << y;
  }
}

}  // namespace
}  // namespace cellular::testing
