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
    before.at(x, y, 0) = before.at(x, y, 1) = x < 31 ? -3.F : 4.F;
    guide.at(x, y) = x < 30 ? 0x101010 : 0x909090;
  }
  const Plane<float> to = field(2);
  executor->launch(WeightedMedianOfField{upload(workspace, before), to, frames_guided_by(guide)},
                   pixels(1));
  const Pixels<float> after = download(*executor, to, 2);
  for (const auto [x, y] : positions(kSize))
    ASSERT_NEAR(after.at(x, y, y % 2), x < 30 ? -3 : 4, 0.03) << x;
}

TEST_F(FlowKernels, WarpingIsBicubicConvolution) {
  constexpr float kGain = 1.125F;
  const Pixels<uint8_t> luma = noise<uint8_t>(kSize, 2, 1);
  const Pixels<float> flow = random_field(kSize, 2, 9);
  const Plane<uint8_t> channels = upload(workspace, luma);
  const Plane<float> warped = field(2);
  executor->launch(WarpFrames{{{{channels, {}, {}}, {channels.layer(1), {}, {}}}},
                              upload(workspace, flow),
                              upload(workspace, std::vector{kGain}),
                              warped},
                   pixels(1));

  // The outer taps are Keys's. The inner ones make the taps sum to 1, and their centre the
  // position.
  const auto tap = [](double position, int i) {
    const double t = position - std::floor(position);
    const auto lobe = [](double d) { return -0.68 * (((d - 5) * d + 8) * d - 4); };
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
    error += std::abs(result.at(x, y, 1) - (kGain * moved - luma.at(x, y)));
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
  executor->launch(
      Relax{frames_guided_by({kSize.width, kSize.height}), upload(workspace, warped),
            upload(workspace, Pixels<float>(kSize.width, kSize.height, 2)), to, 60, 0.5F},
      RelaxTile::cover(kSize.width, kSize.height, 1));
  const Pixels<float> flow = download(*executor, to, 2);
  for (const auto [x, y] : positions({kSize.width - 10, kSize.height - 10})) {
    ASSERT_NEAR(flow.at(x + 5, y + 5, 0), kU, 0.025) << x + 5 << ',' << y + 5;
    ASSERT_NEAR(flow.at(x + 5, y + 5, 1), kV, 0.025) << x + 5 << ',' << y + 5;
  }
}

TEST_F(FlowKernels, TheGainIsTheRatioOfContrastsAlongTheFlow) {
  // The second frame is the first, moved by 9 pixels, at half the contrast and with an offset.
  Pixels<uint8_t> luma = noise<uint8_t>(kSize, 2, 1);
  for (const auto [x, y] : positions(kSize)) luma.at(x, y, 0) &= x < 40 ? 0xFE : 0x0E;
  for (const auto [x, y] : positions(kSize))
    luma.at(x, y, 1) = x < 8 ? 0 : luma.clamped(x - 9, y, 0) / 2 + 70;
  Pixels<float> flow(kSize.width, kSize.height, 2);
  for (const auto [x, y] : positions(kSize)) flow.at(x, y, 0) = 9;
  const Plane<uint8_t> channels = upload(workspace, luma);
  auto* const gain = workspace.array<float>(1);
  executor->launch(
      FitContrast{
          {{{channels, {}, {}}, {channels.layer(1), {}, {}}}}, upload(workspace, flow), gain},
      {});
  EXPECT_NEAR(download(*executor, gain, 1)[0], 2, 0.01);
}

TEST_F(FlowKernels, TheCheckFailsWhatDoesNotComeBack) {
  const Pixels<float> flow = random_field(kSize, 4, 2);
  const Plane<int32_t> failed = workspace.plane<int32_t>(kSize.width, kSize.height, 2);
  executor->launch(CheckBothWays{upload(workspace, flow), failed, 2, 0.25F}, pixels(2));
  const Pixels<int32_t> result = download(*executor, failed, 2);
  for (const auto [x, y] : positions(kSize)) {
    for (const int way : {0, 1}) {
      const double u = flow.at(x, y, 2 * way);
      const double v = flow.at(x, y, 2 * way + 1);
      const auto to_x = static_cast<int>(std::floor(x + u + 0.5));
      const auto to_y = static_cast<int>(std::floor(y + v + 0.5));
      // The last quarter of a pixel is left open.
      if (x + u > kSize.width - 0.75 || y + v > kSize.height - 0.75) continue;
      const double miss = std::abs(u + flow.clamped(to_x, to_y, 2 - 2 * way)) +
                          std::abs(v + flow.clamped(to_x, to_y, 3 - 2 * way));
      ASSERT_EQ(result.at(x, y, way) == 1,
                to_x < 0 || to_y < 0 || miss > 2 + 0.25 * (std::abs(u) + std::abs(v)))
          << x << ',' << y;
    }
  }
}

TEST_F(FlowKernels, TheBackgroundIsTheCommonMotionOfWhatPassed) {
  Pixels<float> flow(kSize.width, kSize.height, 2);
  Pixels<int32_t> failed(kSize.width, kSize.height);
  for (const auto [x, y] : positions(kSize)) {
    failed.at(x, y) = y < 20 ? 1 : 0;
    flow.at(x, y, 0) = y < 20 ? 0.F : x < 50 ? 9.F : -14.F;
    flow.at(x, y, 1) = y < 20 ? 0.F : x < 50 ? -3.F : 6.F;
  }
  auto* const motion = workspace.array<float>(2);
  executor->launch(FindBackgroundMotion{upload(workspace, flow), upload(workspace, failed), motion},
                   {});
  const std::vector<float> found = download(*executor, motion, 2);
  EXPECT_NEAR(found[0], 9, 0.1);
  EXPECT_NEAR(found[1], -3, 0.1);
}

class FlowFill : public FlowKernels {
 protected:
  // Columns 20 to 50 failed. To their left u is 0, and to their right 12. Returns the first column
  // of the middle row that takes 12.
  int divide(const Pixels<int32_t>& guide, float background) {
    Pixels<float> flow(kSize.width, kSize.height, 2);
    Pixels<int32_t> failed(kSize.width, kSize.height);
    for (const auto [x, y] : positions(kSize)) {
      failed.at(x, y) = x >= 20 && x <= 50 ? 1 : 0;
      flow.at(x, y, 0) = x < 20 ? 0.F : x <= 50 ? -99.F : 12.F;
    }
    const Fill fill{frames_guided_by(guide),
                    upload(workspace, failed),
                    upload(workspace, std::vector{background, 0.F}),
                    upload(workspace, flow),
                    workspace.plane<int32_t>(kSize.width, kSize.height),
                    field(2)};
    executor->launch(StartFill{fill}, pixels(1));
    executor->launch(FillAlongRows{fill}, {kSize.height});
    executor->launch(FillAlongColumns{fill}, {kSize.width});
    const Pixels<float> filled = download(*executor, fill.filled);
    int first = 0;
    while (filled.at(first, 18) == 0) ++first;
    for (int x = first; x < kSize.width; ++x) EXPECT_EQ(filled.at(x, 18), 12) << x;
    return first;
  }

  Pixels<int32_t> guide_{kSize.width, kSize.height};
};

TEST_F(FlowFill, MeetsInTheMiddleOrAtAnEdge) {
  EXPECT_NEAR(divide(guide_, 6), 35.5, 0.5);
  for (const auto [x, y] : positions(kSize)) guide_.at(x, y) = x < 25 ? 0x101010 : 0x909090;
  EXPECT_EQ(divide(guide_, 6), 25);
}

TEST_F(FlowFill, FavoursTheBackgroundsMotion) {
  EXPECT_GT(divide(guide_, 0), 47);
  EXPECT_LT(divide(guide_, 12), 24);
}

}  // namespace
}  // namespace cellular::testing
