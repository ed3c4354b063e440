// The flow's dense kernels against their definitions.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "flow/field.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"
#include "support/bench.h"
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

TEST_F(FlowKernels, HalvingTakesMeansAndHalvesTheMotion) {
  constexpr Size kHalf{36, 19};
  const Pixels<float> full = random_field(kSize, 2, 9);
  const auto expected = computed<double>(kHalf, 2, [&](int x, int y, int c) {
    double total = 0;
    for (const auto [i, j] : positions({2, 2})) total += full.clamped(2 * x + i, 2 * y + j, c);
    return total / 8;
  });
  for (Bench& on : benches()) {
    const HalveField halve{on.plane(full), on.blank<float>(kHalf, 2)};
    on.launch(halve, kHalf, 2);
    EXPECT_TRUE(on.holds(halve.to, expected, 1e-5));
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
  executor->launch(
      WeightedMedianOfField{upload(workspace, before), to, frames_guided_by(guide),
                            upload(workspace, Pixels<float>(kSize.width, kSize.height, 1, 1)),
                            0.1F},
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

// The weights are defined by these two approximations.
float rough_inverse(float a) { return std::bit_cast<float>(0x7EF311C7 - std::bit_cast<int>(a)); }
float rough_rsqrt(float a) { return std::bit_cast<float>(0x5F37642F - std::bit_cast<int>(a) / 2); }

class FlowBothWays : public ::testing::Test {
 protected:
  using Vector = std::array<float, 2>;

  static bool is_inside(Position at, Position first = {}, Size size = kSize) {
    return at.x >= first.x && at.x < first.x + size.width && at.y >= first.y &&
           at.y < first.y + size.height;
  }

  Vector flow_at(Position at, int way) const {
    return {field_.clamped(at.x, at.y, 2 * way), field_.clamped(at.x, at.y, 2 * way + 1)};
  }

  float likeness(Position a, Position b, int way, float sharpness) const {
    const int step = luma_.at(a.x, a.y, way) - luma_.clamped(b.x, b.y, way);
    const float unlike = static_cast<float>(2 * abs(step)) * sharpness;
    return rough_inverse(1 + unlike * unlike);
  }

  // Two bytes of a guide are the luma.
  FramePair frames_on(Bench& on) const {
    const Plane<uint8_t> luma = on.plane(luma_);
    const Plane<int32_t> guide = on.plane(
        computed<int32_t>(kSize, 2, [&](int x, int y, int c) { return luma_.at(x, y, c) * 257; }));
    return {{{luma, guide, {}}, {luma.layer(1), guide.layer(1), {}}}};
  }

  Pixels<uint8_t> luma_ = uniform<uint8_t>(kSize, 2, 100, 130, 1);
  Pixels<float> field_ = random_field(kSize, 4, 5);
};

TEST_F(FlowBothWays, TheGainIsTheRatioOfASamplesContrastsAlongTheFlowUpToFour) {
  for (const int factor : {1, 8}) {
    for (const auto [x, y] : positions(kSize)) luma_.at(x, y) = luma_.at(x, y) % 32 * factor;
    const auto contrast = [&](int x, int y, int frame) {
      return abs(luma_.clamped(x + 1, y, frame) - luma_.clamped(x - 1, y, frame)) +
             abs(luma_.clamped(x, y + 1, frame) - luma_.clamped(x, y - 1, frame));
    };
    std::vector<float> expected;
    for (const int way : {0, 1}) {
      Vector sums{1, 1};
      for (const auto [x, y] : positions(kSize)) {
        const auto [u, v] = flow_at({x, y}, way);
        const Position to{static_cast<int>(std::floor(x + 0.5 + u)),
                          static_cast<int>(std::floor(y + 0.5 + v))};
        if (x % 2 != 0 || y % 2 != 0 || !is_inside(to)) continue;
        sums = {sums[0] + contrast(x, y, way), sums[1] + contrast(to.x, to.y, 1 - way)};
      }
      expected.push_back(std::clamp(sums[0] / sums[1], 0.25F, 4.F));
    }
    for (Bench& on : benches()) {
      auto* const gains = on.workspace.array<float>(2);
      on.launch(FitContrast{frames_on(on), on.plane(field_), gains}, {1, 1}, 2);
      EXPECT_EQ(on.executor->download(gains, 2), expected) << on.name;
    }
  }
}

TEST_F(FlowBothWays, TheBackgroundIsThreeNarrowingStepsOfMeanShiftOverASampleOfWhatPassed) {
  const auto failed = uniform<int32_t>(kSize, 2, 0, 1, 2);
  for (float& value : field_.values) value += 2;
  std::vector<float> expected;
  for (const int way : {0, 1}) {
    Vector mode{};
    for (const double narrowing : {1., 0.67, 0.67 * 0.67}) {
      const double bandwidth = (kSize.width + kSize.height) / 80. * narrowing;
      std::array<double, 3> sums{};
      for (const auto [x, y] : positions(kSize)) {
        if (x % 2 != 0 || y % 2 != 0 || failed.at(x, y, way) != 0) continue;
        const auto [u, v] = flow_at({x, y}, way);
        const double off = std::abs(u - mode[0]) + std::abs(v - mode[1]);
        const double weight = 1 / (bandwidth * bandwidth + off * off);
        sums = {sums[0] + weight * u, sums[1] + weight * v, sums[2] + weight};
      }
      for (const int c : {0, 1}) mode[c] = static_cast<float>(sums[c] / sums[2]);
    }
    expected.insert(expected.end(), mode.begin(), mode.end());
  }
  for (Bench& on : benches()) {
    auto* const motion = on.workspace.array<float>(4);
    on.launch(FindBackgroundMotion{on.plane(field_), on.plane(failed), motion}, {1, 1}, 2);
    for (int i = 0; i < 4; ++i)
      EXPECT_NEAR(on.executor->download(motion + i), expected[i], 1e-4) << on.name;
  }
}

TEST_F(FlowBothWays, TheWeightedMedianEqualsSortingWhereTheFieldBends) {
  // From the left: just flat, just not flat, and rough.
  field_ = computed<float>(kSize, 4, [&](int x, int y, int c) {
    const float value = field_.at(x, y, c);
    return x >= 40 ? value : value < 0 ? 0 : x < 20 ? 0.049F : 0.11F;
  });
  const auto warped = uniform<float>(kSize, 4, -9, 9, 5);
  const auto expected = computed<float>(kSize, 4, [&](int x, int y, int layer) {
    const int way = layer / 2;
    const Vector own = flow_at({x, y}, way);
    bool is_flat = true;
    for (const auto [dx, dy] : {Position{6, 0}, {0, 6}}) {
      for (const int c : {0, 1}) {
        is_flat = is_flat && std::abs(flow_at({x + dx, y + dy}, way)[c] +
                                      flow_at({x - dx, y - dy}, way)[c] - 2 * own[c]) <= 0.1;
      }
    }
    if (is_flat) return own[layer % 2];

    std::vector<std::pair<float, int>> samples;
    int total = 0;
    for (const auto [column, row] : positions({7, 7})) {
      const int i = column - 3;
      const int j = row - 3;
      if (i * i + j * j > 12 || (i + j) % 2 != 0) continue;
      // Every other row and column is drawn in by a pixel.
      const Position at{x + 2 * i - abs(j % 2) * std::clamp(i, -1, 1),
                        y + 2 * j - abs(i % 2) * std::clamp(j, -1, 1)};
      const float like = likeness({x, y}, at, way, 0.06F);
      const float gap = warped.clamped(at.x, at.y, 2 * way + 1) * WeighMatches::kSharpness;
      samples.emplace_back(flow_at(at, way)[layer % 2],
                           static_cast<int>(like * like * rough_inverse(1 + gap * gap) * 4096) + 1);
      total += samples.back().second;
    }
    std::ranges::sort(samples);
    auto median = samples.begin();
    for (int below = median->second; 2 * below < total; below += median->second) ++median;
    return median->first;
  });
  for (Bench& on : benches()) {
    const Plane<float> to = on.blank<float>(kSize, 4);
    const WeighMatches weigh{on.plane(warped)};
    on.launch(weigh, kSize, 2);
    on.launch(WeightedMedianOfField{on.plane(field_), to, frames_on(on), weigh.warped, 0.1F}, kSize,
              2);
    // It bisects a range of 10 seven times, and takes the middle.
    EXPECT_TRUE(on.holds(to, expected, 10. / 256));
  }
}

class FlowRelaxation : public FlowBothWays {
 protected:
  static constexpr int kSweeps = 2;
  static constexpr float kSmoothness = 0.7F;

  // The change d of the first field that is best for one pixel of a tile, while its neighbours
  // keep their `flow`. Each term of the energy is weight * (a * d + b)^2.
  Vector best_change(const Pixels<float>& flow, Position at, int way, Position tile,
                     Size tile_size) const {
    const auto [u, v] = flow_at(at, way);
    std::array<double, 5> sums{0.005, 0, 0.005, 0, 0};
    const auto add_term = [&](double weight, Vector a, double b) {
      const std::array<double, 5> terms{a[0] * a[0], a[0] * a[1], a[1] * a[1], a[0] * b, a[1] * b};
      for (int i = 0; i < 5; ++i) sums[i] += weight * terms[i];
    };
    for (const auto [dx, dy] : {Position{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const Position next{at.x + dx, at.y + dy};
      if (!is_inside(next, tile, tile_size)) continue;
      const Vector other = flow_at(next, way);
      const float jump = (other[0] - u) * (other[0] - u) + (other[1] - v) * (other[1] - v);
      const float link = kSmoothness * (likeness(at, next, way, 0.028F) + 0.03F) *
                         rough_rsqrt((jump + 0.0015F) * (1 + jump / 10));
      add_term(link, {1, 0}, u - flow.at(next.x, next.y, 2 * way));
      add_term(link, {0, 1}, v - flow.at(next.x, next.y, 2 * way + 1));
    }

    const auto image = [&](int layer, int dx, int dy) {
      return warped_.clamped(at.x + dx, at.y + dy, 2 * way + layer);
    };
    const float xx = (image(0, 2, 0) - 2 * image(0, 0, 0) + image(0, -2, 0)) / 2;
    const float yy = (image(0, 0, 2) - 2 * image(0, 0, 0) + image(0, 0, -2)) / 2;
    const float xy = (image(0, 1, 1) - image(0, -1, 1) - image(0, 1, -1) + image(0, -1, -1)) / 2;
    const float xt = image(1, 1, 0) - image(1, -1, 0);
    const float yt = image(1, 0, 1) - image(1, 0, -1);
    const float across = rough_inverse(xx * xx + xy * xy + 1.5F);
    const float down = rough_inverse(xy * xy + yy * yy + 1.5F);
    const auto rise = [&](int dx, int dy) {
      return flow_at({at.x + dx, at.y + dy}, way)[dy] - flow_at({at.x - dx, at.y - dy}, way)[dy];
    };
    const float covered = std::min(rise(1, 0) + rise(0, 1), 0.F);
    const float robust = rough_rsqrt((across * xt * xt + down * yt * yt + 0.17F) *
                                     std::pow(1 + covered * covered, 2.F));
    const auto outside = [](float to, int side) { return std::max({-to, to - (side - 1), 0.F}); };
    const float beyond = outside(at.x + u, kSize.width) + outside(at.y + v, kSize.height);
    for (const Vector part : {Vector{1, 0}, Vector{0, 1}})
      add_term(5 * std::max(beyond - 4, 0.F), part, 0);
    if (beyond == 0) {
      add_term(robust * across, {xx, xy}, xt);
      add_term(robust * down, {xy, yy}, yt);
    }
    const auto [uu, uv, vv, ub, vb] = sums;
    const double determinant = uu * vv - uv * uv;
    return {static_cast<float>((uv * vb - vv * ub) / determinant),
            static_cast<float>((uv * ub - uu * vb) / determinant)};
  }

  Pixels<float> relaxed(Position tile, Size size) const {
    Pixels<float> flow = field_;
    for (const auto [way, pass] : positions({2, 2 * kSweeps})) {
      for (const auto [i, j] : positions(size)) {
        if ((i + j + pass) % 2 != 0) continue;
        const Position at{tile.x + i, tile.y + j};
        const Vector change = best_change(flow, at, way, tile, size);
        for (const int c : {0, 1}) {
          float& value = flow.at(at.x, at.y, 2 * way + c);
          value += 1.8F * (flow_at(at, way)[c] + change[c] - value);
        }
      }
    }
    return flow;
  }

  Pixels<float> warped_ = uniform<float>(kSize, 4, -8, 8, 3);
};

TEST_F(FlowRelaxation, IsRedBlackOverRelaxationOnTilesThatDiscardTheirHalos) {
  Pixels<float> expected = field_;
  for (const Position tile : {Position{0, 0}, {60, 0}, {0, 28}, {60, 28}}) {
    const Size size{std::min(kSize.width - tile.x, 64), std::min(kSize.height - tile.y, 32)};
    const Pixels<float> flow = relaxed(tile, size);
    const Position kept{tile.x > 0 ? tile.x + 2 : 0, tile.y > 0 ? tile.y + 2 : 0};
    expected = computed<float>(kSize, 4, [&](int x, int y, int c) {
      return (x >= kept.x && y >= kept.y ? flow : expected).at(x, y, c);
    });
  }
  for (Bench& on : benches()) {
    const Plane<float> to = on.blank<float>(kSize, 4);
    on.executor->launch(
        Relax{frames_on(on), on.plane(warped_), on.plane(field_), to, kSweeps, kSmoothness},
        RelaxTile::cover(kSize.width, kSize.height, 2));
    EXPECT_TRUE(on.holds(to, expected, 1e-3));
  }
}

}  // namespace
}  // namespace cellular::testing
