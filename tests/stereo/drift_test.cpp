#include "stereo/drift.h"

#include <gmock/gmock.h>

#include "stereo/pairs.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

using ::testing::DoubleNear, ::testing::Pointwise;

constexpr Size kView{330, 200};

double cubic(double distance) {
  const double d = std::abs(distance);
  if (d >= 2) return 0;
  return d < 1 ? 1.5 * d * d * d - 2.5 * d * d + 1 : -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2;
}

double between_rows(const Pixels<uint8_t>& image, int x, double y, int channel) {
  double sum = 0;
  for (int row = static_cast<int>(y) - 3; row < y + 3; ++row)
    sum += cubic(row - y) * image.clamped(x, row, channel);
  return std::clamp(std::round(sum), 0., 255.);
}

double rows_at(const RowDrift& drift, Size size, int x, int y) {
  return drift.offset + drift.roll * (2. * x / size.width - 1) +
         drift.zoom * (2. * y / size.height - 1);
}

MovingScene drifted(const RowDrift& drift, uint32_t seed = 1) {
  MovingScene scene = moving_scene(kView, {-9, 0}, {-27, 0}, seed);
  scene.second = computed<uint8_t>(kView, 3, [&](int x, int y, int c) {
    return between_rows(scene.second, x, y - rows_at(drift, kView, x, y), c);
  });
  return scene;
}

RowDrift drift_of(StereoMatcher& matcher, const MovingScene& scene) {
  matcher.compute(scene.first.image(), scene.second.image(), {});
  return matcher.report().drift;
}

const StereoOptions kFast{.effort = StereoEffort::of(Preset::fast)};

constexpr int kSamples = FitDrift::kSamples;

/// Least squares for c + a u + b v, in which a and b are drawn towards 0.
struct Regression {
  void add(double u, double v, double value, double weight = 1) {
    rows.push_back({u, v, value, weight});
  }
  double mean(int i) const {
    return sum([&](auto& row) { return row[i]; }) / weight();
  }
  double weight() const {
    return sum([](auto& /*row*/) { return 1; });
  }
  double covariance(int i, int j) const {
    const std::array centre{mean(i), mean(j)};
    return sum([&](auto& row) { return (row[i] - centre[0]) * (row[j] - centre[1]); }) / weight();
  }
  /// a, b, and what b's variance is for each unit of the values'.
  std::array<double, 3> slopes(double damping) const {
    const double uu = covariance(0, 0) + damping;
    const double vv = covariance(1, 1) + damping;
    const double uv = covariance(0, 1);
    const double determinant = uu * vv - uv * uv;
    return {(vv * covariance(0, 2) - uv * covariance(1, 2)) / determinant,
            (uu * covariance(1, 2) - uv * covariance(0, 2)) / determinant,
            uu / determinant / weight()};
  }
  template <class F>
  double sum(const F& f) const {
    double total = 0;
    for (const auto& row : rows) total += row[3] * f(row);
    return total;
  }

  std::vector<std::array<double, 4>> rows;
};

// Each level has the left view's grey and the right one's. The probe is from level 1.
std::array<double, 4> followed(const std::array<Pixels<uint8_t>, 2>& levels, const Probe& probe) {
  if (probe.guess == Probe::kNoMatch) return {};
  std::array<long, 2> shift{probe.guess - probe.x, 0};
  for (const int level : {1, 0, 0, 0}) {
    const int x = (probe.x + 4) * (2 - level);
    const int y = (probe.y + 4) * (2 - level);
    Regression patch;
    for (const Position at : positions({16, 8})) {
      const auto grey = [&](int view, int dx, int dy) {
        return levels[level].clamped(x - 8 + at.x + dx + view * shift[0],
                                     y - 4 + at.y + dy + view * shift[1], view);
      };
      const auto slope = [&](int dx, int dy) {
        return (grey(0, dx, dy) - grey(0, -dx, -dy) + grey(1, dx, dy) - grey(1, -dx, -dy)) / 4.;
      };
      patch.add(slope(1, 0), slope(0, 1), grey(0, 0, 0) - grey(1, 0, 0));
    }
    const auto [dx, dy, doubt] = patch.slopes(1. / 16);
    const double unexplained =
        patch.covariance(2, 2) - dx * patch.covariance(0, 2) - dy * patch.covariance(1, 2);
    const double variance = std::max(unexplained, 0.5) * doubt;
    if (level == 0 && std::max(std::abs(dx), std::abs(dy)) <= 0.7) {
      if (variance > 0.12 * 0.12) return {};
      return {2. * (x + shift[0]) / levels[0].width - 1, 2. * y / levels[0].height - 1,
              shift[1] + dy, 1 / (variance + 0.05 * 0.05)};
    }
    shift = {std::lround((shift[0] + std::clamp(dx, -1., 1.)) * (1 + level)),
             std::lround((shift[1] + std::clamp(dy, -1., 1.)) * (1 + level))};
  }
  return {};
}

TEST(TrackProbes, TakesLucasAndKanadesStepsDownThePyramid) {
  // A band has no texture, and in another the views are unrelated.
  const MovingScene scene = drifted({1, 1.2});
  std::array<Pixels<uint8_t>, 2> levels{computed<uint8_t>(kView, 2, [&](int x, int y, int view) {
    return y < 30 ? 9
                  : (view == 0 ? scene.first : scene.second).at(x, y > 160 ? y - 90 * view : y, 1);
  })};
  levels[1] =
      computed<uint8_t>({kView.width / 2, kView.height / 2}, 2,
                        [&](int x, int y, int view) { return levels[0].at(2 * x, 2 * y, view); });
  std::vector<Probe> probes(80);
  for (int i = 0; i < 80; ++i)
    probes[i] = {25 + i * 7 % 110, i, 0, i % 9 > 0 ? 21 + i * 7 % 110 : Probe::kNoMatch};
  for (Bench& on : benches()) {
    const TrackProbes kernel{{on.plane(levels[0]), on.plane(levels[1])},
                             1,
                             on.array(probes),
                             on.workspace.array<DriftSample>(probes.size())};
    on.launch(kernel, {80, 1});
    const auto samples = on.executor->download(kernel.samples, probes.size());
    for (size_t i = 0; i < probes.size(); ++i) {
      const auto [u, v, rows, weight] = samples[i];
      EXPECT_THAT((std::array<double, 4>{u, v, rows, weight}),
                  Pointwise(DoubleNear(0.01), followed(levels, probes[i])));
    }
    EXPECT_NEAR(std::ranges::count(samples, 0, &DriftSample::weight), 40, 25);
  }
}

// Tukey's weights, with a reach of 8 rows and then 4, 2 and 1.
std::array<double, 3> plane_through(const std::vector<DriftSample>& samples) {
  std::array<double, 3> plane{};
  for (const double reach : {8, 4, 2, 1}) {
    Regression fit;
    for (const auto [u, v, rows, weight] : samples) {
      const double off = (rows - plane[0] - plane[1] * u - plane[2] * v) / reach;
      fit.add(u, v, rows, weight * std::pow(std::max(1 - off * off, 0.), 2));
    }
    const auto [roll, zoom, doubt] = fit.slopes(0.01);
    plane = {fit.mean(2) - roll * fit.mean(0) - zoom * fit.mean(1), roll, zoom};
  }
  return plane;
}

TEST(FitDrift, FitsAPlaneRobustlyAndKeepsItIfItIsSoundNewAndOfAModerateSize) {
  enum Outcome { kFitted, kLast, kNone };
  constexpr DriftPlane kLastDrift{1, 0.5F, 0};
  const auto random = uniform<float>({kSamples, 1}, 4, -100, 100, 1, 0.01);
  // The truth, how many samples there are, how many of those are wild, and whether it persists.
  const std::tuple<DriftPlane, int, int, bool, Outcome> cases[] = {
      {{-1, 0.6F, 0.9F}, 150, 40, false, kFitted}, {{-1, 0.6F, 0.9F}, 150, 100, false, kNone},
      {{-1, 0.6F, 0.9F}, 9, 0, true, kLast},       {{1.1F, 0.4F, 0.1F}, 150, 0, false, kLast},
      {{0.3F, 0, 0}, 150, 0, true, kNone},         {{3, 0, 0}, 150, 0, true, kNone}};
  for (const auto& [truth, count, wild, persists, outcome] : cases) {
    std::vector<DriftSample> samples(kSamples);
    for (int i = 0; i < count; ++i) {
      const float* const r = &random.at(i, 0);
      samples[i] = {r[0], r[1], truth.at(r[0], r[1]) + r[2] * (i < wild ? 9 : 0.2F), 2 + r[3]};
    }
    const std::array<double, 3> expected[] = {plane_through(samples), {1, 0.5, 0}, {}};
    for (Bench& on : benches()) {
      DriftPlane* const drift = on.array(std::vector{kLastDrift});
      auto* const is_aligned = on.workspace.array<int32_t>(1);
      on.launch(FitDrift{on.array(samples), drift, true, persists, is_aligned});
      EXPECT_EQ(on.executor->download(is_aligned), count >= 10 && wild < 75 && truth.offset < 3);
      const auto [offset, roll, zoom] = on.executor->download(drift);
      EXPECT_THAT((std::array<double, 3>{offset, roll, zoom}),
                  Pointwise(DoubleNear(1e-4), expected[outcome]));
    }
  }
}

TEST(UndoDrift, MovesEachRunOfPixelsByCubicInterpolation) {
  constexpr Size kSmall{77, 21};
  const auto view = uniform<uint8_t>(kSmall, 4, 0, 255, 1);
  const auto expected = computed<uint8_t>(kSmall, 4, [&](int x, int y, int c) {
    const double rows =
        rows_at({1.3, -2.1, 3.7}, kSmall, min(x / 32 * 32 + 16, kSmall.width), y) / 2;
    return between_rows(view, x, y + std::round(16 * rows) / 16, c);
  });
  for (Bench& bench : benches()) {
    const auto plane = bench.plane(view);
    const auto copy = bench.blank<uint8_t>(kSmall, 4);
    for (const DriftPlane drift : {DriftPlane{}, DriftPlane{1.3F, -2.1F, 3.7F}}) {
      EXPECT_TRUE(bench.holds(plane, view));
      const DriftPlane* const held = bench.array(std::vector{drift});
      bench.launch(CopyDriftedView{held, plane, copy}, kSmall);
      bench.launch(UndoDrift{held, 1, copy, plane}, kSmall);
    }
    // Three weights are rounded to 64ths, which may take 2 levels each.
    EXPECT_TRUE(bench.holds(plane, expected, 6));
  }
}

TEST(StereoDrift, IsMeasuredAndCostsNoAccuracy) {
  const double level = share_off_by_one(drifted({}), disparities(drifted({}), kFast));
  for (const RowDrift drift : {RowDrift{2}, {-1.5}, {0.7}, {0, 2}, {0, 0, -2}, {-1, 1, 0.8}}) {
    const MovingScene scene = drifted(drift);
    StereoMatcher matcher(kFast, kCpu);
    const RowDrift found = drift_of(matcher, scene);
    EXPECT_NEAR(found.offset, drift.offset, 0.15);
    EXPECT_NEAR(found.roll, drift.roll, 0.2);
    EXPECT_NEAR(found.zoom, drift.zoom, 0.2);
    EXPECT_LT(share_off_by_one(scene, disparities(scene, kFast)), level + 0.01);
  }
}

TEST(StereoDrift, LeavesRectifiedAndUnrelatedPairsAsTheyAre) {
  StereoOptions off = kFast;
  off.correct_drift = false;
  MovingScene unrelated = drifted({});
  unrelated.second = drifted({}, 2).second;
  for (const MovingScene& scene : {drifted({}), drifted({0.2}), unrelated})
    EXPECT_TRUE(disparities(scene, kFast) == disparities(scene, off));
  StereoMatcher matcher(off, kCpu);
  EXPECT_EQ(drift_of(matcher, drifted({2})), RowDrift());
}

TEST(StereoDrift, HoldsStillUntilTheRigMoves) {
  StereoMatcher matcher(kFast, kCpu);
  const RowDrift first = drift_of(matcher, drifted({1.4}));
  EXPECT_EQ(drift_of(matcher, drifted({1.5}, 2)), first);
  EXPECT_NEAR(drift_of(matcher, drifted({-1}, 3)).offset, -1, 0.15);
  EXPECT_EQ(drift_of(matcher, drifted({}, 4)), RowDrift());
}

TEST(StereoDrift, OutlastsABlankPairOnlyIfTemporal) {
  MovingScene blank = drifted({});
  blank.first = blank.second = Pixels<uint8_t>(kView.width, kView.height, 3);
  for (const bool temporal : {false, true}) {
    StereoMatcher matcher({.effort = kFast.effort, .temporal = temporal}, kCpu);
    const RowDrift first = drift_of(matcher, drifted({1.4}));
    EXPECT_EQ(drift_of(matcher, blank), temporal ? first : RowDrift());
  }
}

}  // namespace
}  // namespace cellular::testing
