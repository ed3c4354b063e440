// The denoiser's kernels, against their definitions in doubles.
#include <numbers>
#include <set>

#include "denoise/block_filter.h"
#include "denoise/camera.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{275, 19};
constexpr Size kCells{37, 5};
using Floats = Pixels<float>;
using Block = std::array<double, kBlockArea>;

Floats values(Size size, int layers, int low, int high, uint32_t seed, double unit = 1) {
  return uniform<float>(size, layers, low, high, seed, unit);
}

double basis(int cosine, int pixel) {
  const auto along = [](int frequency, int place) {
    return std::cos(std::numbers::pi * frequency * (place + 0.5) / 8) *
           std::sqrt(frequency == 0 ? 0.125 : 0.25);
  };
  static const auto table = computed<double>({kBlockArea, kBlockArea}, 1, [&](int i, int j, int) {
    return along(i % 8, j % 8) * along(i / 8, j / 8);
  });
  return table.at(cosine, pixel);
}

int band_of(int cosine) { return cosine % 8 + cosine / 8; }

template <class F>
Block cosines_of(const F& value) {
  Block cosines{};
  for (const auto [i, j] : positions({kBlockArea, kBlockArea}))
    cosines[i] += basis(i, j) * value(j % 8, j / 8);
  return cosines;
}

/// With the ring, from its corner.
double in_ring(const Floats& picture, int x, int y) {
  const auto mirrored = [](int at, int side) {
    return at < 0 ? -1 - at : at >= side ? 2 * side - 1 - at : at;
  };
  return picture.clamped(mirrored(x - 8, picture.width), mirrored(y - 8, picture.height));
}

class BlockFilter : public ::testing::Test {
 protected:
  struct Shrunk {
    Block noise{};
    double weight = ShrinkBlocks::kLeastKept;
    std::array<double, 2> reports{};
  };

  Shrunk shrunk(int left, int top) const {
    const auto covered = [&](int layer) {
      double total = 0;
      for (const auto [x, y] : positions({8, 8}))
        total += cells_.clamped((left + x) / 8, (top + y) / 8, layer) / 64.;
      return total;
    };
    const auto cosines_in = [&](const Floats& image) {
      return cosines_of([&](int x, int y) { return in_ring(image, left + x, top + y); });
    };
    const Block cosines = cosines_in(picture_);
    Block powers = is_refining_ ? cosines_in(pilot_) : cosines;
    Shrunk block;
    for (int i = 0; i < kBlockArea; ++i) {
      powers[i] *=
          powers[i] / (covered(0) * spectrum_[band_of(i)] * (1. + rule_.tilt * band_of(i)));
    }
    if (rule_.mean == 0) powers[0] = (powers[1] + powers[8]) / 2;
    for (const double power : powers) block.reports[1] += power / 64;
    for (int i = 0; i < kBlockArea; ++i) {
      double t = powers[i] * (i == 0 ? rule_.mean : rule_.own) + rule_.whole * block.reports[1] -
                 rule_.bias;
      for (const auto [u, v] : positions({3, 3}))
        t += rule_.near * powers[clamp(i % 8 + u - 1, 0, 7) + 8 * clamp(i / 8 + v - 1, 0, 7)];
      t = max(t, 0);
      const double share = i == 0 && rule_.mean == 0 ? 0
                                                     : (is_refining_ ? 1 : covered(1)) /
                                                           (1 + rule_.linear * t + t * t * t);
      block.reports[0] += share * spectrum_[band_of(i)] / 64;
      block.weight += (1 - share) * (1 - share);
      for (int j = 0; j < kBlockArea; ++j) {
        block.noise[j] +=
            share * cosines[i] * basis(i, j) + (i == 0 && is_refining_ ? covered(1) : 0);
      }
    }
    return block;
  }

  void check(int grids) {
    Pixels<double> sums(8 * kCells.width + 8, 8 * kCells.height + 8, 2);
    for (const auto [grid, cell] : positions({grids, kCells.width * kCells.height})) {
      const int left = cell % kCells.width * 8 + shift_of(grid)[0];
      const int top = cell / kCells.width * 8 + shift_of(grid)[1];
      const Shrunk block = shrunk(left, top);
      for (const auto [x, y] : positions({8, 8})) {
        const double weight = ((x + 1) * (8 - x) - 1) * ((y + 1) * (8 - y) - 1) / block.weight;
        sums.at(left + x, top + y, 0) += weight * block.noise[8 * y + x];
        sums.at(left + x, top + y, 1) += weight;
      }
    }
    const Floats expected = computed<float>(kSize, 1, [&](int x, int y, int) {
      return pilot_.at(x, y) - sums.at(x + 8, y + 8, 0) / sums.at(x + 8, y + 8, 1);
    });
    const Floats reports = computed<float>(
        kCells, 2, [&](int x, int y, int i) { return shrunk(8 * x, 8 * y).reports.at(i); });
    for (Bench& on : benches()) {
      const Plane<float> cells = on.plane(cells_);
      const Plane<float> pilot = phases_of(on.workspace, on.plane(pilot_));
      ShrinkBlocks pass{.values = phases_of(on.workspace, on.plane(picture_)),
                        .variance = cells,
                        .reports = on.blank<float>(kCells, 2),
                        .rule = rule_,
                        .spectrum = spectrum_};
      (is_refining_ ? pass.offset : pass.most) = cells.layer(1);
      if (is_refining_) pass.pilot = pilot;
      const Plane<float> result = on.blank<float>(kSize);
      join(*on.executor, without_noise(on.workspace, pilot, pass, grids), result);
      EXPECT_TRUE(on.holds(result, expected, 2e-3));
      EXPECT_TRUE(on.holds(pass.reports, reports, 2e-3));
    }
  }

  Floats picture_ = values(kSize, 1, -20, 20, 1);
  Floats pilot_ = values(kSize, 1, -10, 30, 2);
  Floats cells_ = computed<float>(kCells, 2, [](int x, int y, int i) {
    return i == 0 ? 40 + (x * 37 + y * 11) % 90 : (x + 2 * y) % 5 * 0.2;
  });
  Spectrum spectrum_{{3, 2.5F, 2, 2, 1.5F, 1, 1, 1, 0.8F, 0.7F, 0.6F, 0.5F, 0.5F, 0.4F, 0.3F}};
  Shrinkage rule_{0.1F, 0.03F, 0.2F, 0.4F, 0.5F, 0.02F, 0.15F};
  bool is_refining_ = false;
};

TEST_F(BlockFilter, RemovesTheWeightedMeanOfEachGridsNoise) { check(9); }

TEST_F(BlockFilter, TakesPowersFromAPilotAndTheMeansNoiseFromAnOffset) {
  is_refining_ = true;
  rule_.mean = 0;
  check(3);
}

TEST_F(BlockFilter, ACellsMeanIsThatOfItsPixelsAndTheGridsAllDiffer) {
  const Floats expected = computed<float>(kCells, 1, [&](int x, int y, int) {
    return cosines_of([&](int i, int j) { return in_ring(picture_, 8 * x + i, 8 * y + j); })[0] / 8;
  });
  for (Bench& on : benches()) {
    EXPECT_TRUE(on.holds(cell_means(on.workspace, phases_of(on.workspace, on.plane(picture_))),
                         expected, 1e-4));
  }
  std::set<std::pair<int, int>> shifts;
  for (int grid = 0; grid < 32; ++grid) shifts.emplace(shift_of(grid)[0], shift_of(grid)[1]);
  EXPECT_EQ(shifts.size(), 32U);
}

class History : public ::testing::Test {
 protected:
  // Smooth on the left, and wild on the right.
  static double motion(int x, int y, int axis) {
    return x < 160 ? (axis == 0 ? 1.2 - x * 0.011 : y * 0.1 - x * 0.007)
                   : static_cast<double>(random_bits(3, axis, x, y) % 400) / 16 - 12;
  }

  static FlowToPast flow_on(Bench& on, int halvings) {
    const Size size{kSize.width << halvings, kSize.height << halvings};
    const Floats pairs = computed<float>({2 * size.width, size.height}, 1, [&](int i, int y, int) {
      return motion(i / 2 >> halvings, y >> halvings, i % 2) * (1 << halvings);
    });
    return {on.plane(pairs).corner(size.width, size.height), {halvings, halvings}};
  }

  const Floats picture_ = values(kSize, 1, 0, 40, 1);
  const Floats past_ = values(kSize, 1, 0, 40, 2);
};

TEST_F(History, TheChangeIsFromTheCubicInterpolationOfThePast) {
  const auto taps = [](double t) {
    const double first = 0.68 * t * (1 - t) * (1 - t);
    const double last = 0.68 * t * t * (1 - t);
    return std::array{-first, 1 - t + 2 * first - last, t - first + 2 * last, -last};
  };
  const Floats expected = computed<float>(kSize, 1, [&](int x, int y, int) {
    const double across = clamp(x + motion(x, y, 0), 0, kSize.width - 1);
    const double down = clamp(y + motion(x, y, 1), 0, kSize.height - 1);
    double change = picture_.at(x, y);
    for (const auto [i, j] : positions({4, 4})) {
      change -= taps(std::fmod(across, 1)).at(i) * taps(std::fmod(down, 1)).at(j) *
                past_.clamped(static_cast<int>(across) + i - 1, static_cast<int>(down) + j - 1);
    }
    return change;
  });
  for (Bench& on : benches()) {
    for (const int halvings : {0, 1}) {
      const SubtractPast kernel{on.plane(picture_), on.plane(past_), flow_on(on, halvings),
                                on.blank<float>(kSize)};
      on.launch(kernel, kSize);
      EXPECT_TRUE(on.holds(kernel.change, expected, 2e-3));
    }
  }
}

TEST_F(History, StillnessIsPreferredWhereItLosesLittle) {
  constexpr Size kInner{kCells.width - 2, kCells.height - 2};
  const Floats change = values(kSize, 1, -28, 28, 4);
  const Floats noise = values(kCells, 1, 100, 400, 5);
  const Floats losses = computed<float>(kInner, 1, [&](int left, int top, int) {
    double total = 0;
    for (const auto [x, y] : positions(kSize)) {
      if (x / 8 == left && y / 8 == top)
        total += std::pow(picture_.at(x, y) - past_.at(x, y), 2) - std::pow(change.at(x, y), 2);
    }
    return clamp(total / 64 / noise.at(left + 1, top + 1), -0.25, 0.25);
  });
  const Floats expected = computed<float>(kSize, 1, [&](int x, int y, int) {
    double loss = losses.at(x / 8, y / 8) / 10;
    for (const auto [i, j] : positions({3, 3}))
      loss += losses.clamped(x / 8 + i - 1, y / 8 + j - 1) / 10;
    return std::lerp<double>(change.at(x, y), picture_.at(x, y) - past_.at(x, y),
                             clamp(0.5 + 12 * (0.036 - loss), 0, 1));
  });
  for (Bench& on : benches()) {
    const Plane<float> found = on.plane(change);
    const TryStillness trial{on.plane(picture_), on.plane(past_), found, on.plane(noise),
                             on.blank<float>(kInner)};
    on.launch(trial, kInner);
    on.launch(PreferStillness{trial.picture, trial.past, found, trial.losses}, kInner);
    EXPECT_TRUE(on.holds(found, expected, 1e-3));
  }
}

TEST_F(History, SharesMoveAlongTheFlowAndFallOnlyWithFreshNoise) {
  const Floats shares = values(kCells, 1, 1, 100, 6, 0.01);
  const Floats before = values(kCells, Ledger::kLayers, 1, 100, 7, 0.01);
  const Floats leader = values(kCells, Ledger::kLayers, 1, 100, 8, 0.01);
  Floats carried = before;
  Floats updated = shares;
  for (const auto [x, y] : positions(kCells)) {
    const int column = clamp(8 * x - 4, 0, kSize.width - 1);
    const int row = clamp(8 * y - 4, 0, kSize.height - 1);
    const double across = clamp(x + motion(column, row, 0) / 8, 0, kCells.width - 1);
    const double down = clamp(y + motion(column, row, 1) / 8, 0, kCells.height - 1);
    float share = 0;
    for (const auto [i, j] : positions(kCells)) {
      share += shares.at(i, j) *
               static_cast<float>(max(1 - abs(across - i), 0) * max(1 - abs(down - j), 0));
    }
    carried.at(x, y, Ledger::kShare) = share;
    carried.at(x, y, Ledger::kVariance) = before.at(x, y, Ledger::kNoise) * (1 + 1.16F * share);
    carried.at(x, y, Ledger::kMost) =
        min(1 / (1.003F + 1.16F * share),
            1.2F * leader.at(column / 8 + 1, row / 8 + 1, Ledger::kRemoved));
    const float removed = before.at(x, y, Ledger::kRemoved);
    updated.at(x, y) =
        1 - removed + removed * share * max(1 - before.at(x, y, Ledger::kPower) / 0.4F, 0);
  }
  const Floats left = computed<float>(kCells, 1, [&](int x, int y, int) {
    return updated.at(x, y) * before.at(x, y, Ledger::kNoise);
  });
  for (Bench& on : benches()) {
    const Plane<float> ledger = on.plane(before);
    const Plane<float> own = on.plane(shares);
    on.launch(CarryShares{own, flow_on(on, 0), on.plane(leader), ledger}, kCells);
    EXPECT_TRUE(on.holds(ledger, carried, 1e-4));
    on.launch(UpdateShares{ledger, own, 1}, kCells);
    EXPECT_TRUE(on.holds(own, updated, 1e-4));
    EXPECT_TRUE(on.holds(ledger.layer(Ledger::kVariance), left, 1e-4));
  }
}

TEST_F(History, APatchHasItsMeanItsBandsAndItsRepeatsOfAPictureOrItsChange) {
  constexpr Size kLattice{19, 2};
  for (const bool has_last : {false, true}) {
    Floats expected(kLattice.width, kLattice.height, DescribePatches::kLayers);
    Pixels<double> steps(kLattice.width, kLattice.height, 2);
    for (const auto [patch, block] : positions({kLattice.width * kLattice.height, 4})) {
      const int column = patch % kLattice.width;
      const int row = patch / kLattice.width;
      const auto left = static_cast<int>((column + 0.5) * (kSize.width - 16) / kLattice.width);
      const auto top = static_cast<int>((row + 0.5) * (kSize.height - 16) / kLattice.height);
      const auto moved = [&](int from, int axis) {
        return static_cast<int>(max(from + motion(left + 8, top + 8, axis) + 0.5, 0));
      };
      const auto in = [&, block = block](const Floats& image, int x, int y) {
        return image.clamped(x + block % 2 * 8, y + block / 2 * 8);
      };
      const auto signal = [&](int x, int y) {
        const double value = in(picture_, left + x, top + y);
        return has_last ? (value - in(past_, moved(left, 0) + x, moved(top, 1) + y)) /
                              std::numbers::sqrt2
                        : value;
      };
      const Block cosines = cosines_of(signal);
      for (const auto [x, y] : positions({8, 8})) {
        const float value = in(picture_, left + x, top + y);
        const double term =
            x + y == 0 ? 0 : std::pow(cosines[8 * y + x], 2) / (4 * min(x + y + 1, 15 - x - y));
        expected.at(column, row, x + y) += static_cast<float>(term);
        expected.at(column, row, 0) += value / 256;
        for (const int power : {1, 2}) {
          steps.at(column, row, power - 1) +=
              x > 0 ? std::pow(abs(signal(x, y) - signal(x - 1, y)), power) / 224 : 0;
        }
        expected.at(column, row, kBands) +=
            x > 0 && value == in(picture_, left + x - 1, top + y) ? 1 : 0;
      }
      expected.at(column, row, DescribePatches::kEvenness) =
          static_cast<float>(std::pow(steps.at(column, row, 0), 2) / steps.at(column, row, 1));
    }
    for (Bench& on : benches()) {
      const DescribePatches kernel{on.plane(picture_), has_last ? on.plane(past_) : Plane<float>{},
                                   flow_on(on, 0),
                                   on.blank<float>(kLattice, DescribePatches::kLayers)};
      on.launch(kernel, kLattice);
      EXPECT_TRUE(on.holds(kernel.patches, expected, 0.01));
    }
  }
}

TEST(DenoiserKernels, ACellsNoiseIsTheCurveAtItsBrightness) {
  const Floats brightness = values({12, 9}, 1, 0, 100, 1);
  const Floats expected = computed<float>({7, 9}, 1, [&](int x, int y, int) {
    return 5 + 3 * abs(clamp(brightness.clamped(2 * x - 1, y), 20, 90) - 40) / 10;
  });
  for (Bench& on : benches()) {
    const ExpectNoise kernel{on.plane(brightness),
                             on.blank<float>({7, 9}),
                             {20, 10, {11, 8, 5, 8, 11, 14, 17, 20}},
                             {1, 0}};
    on.launch(kernel, {7, 9});
    EXPECT_TRUE(on.holds(kernel.variance, expected, 1e-4));
  }
}

TEST(DenoiserKernels, ComponentsAreARotationThatIsUndoneExactly) {
  const auto colours = uniform<uint8_t>(kSize, 4, 0, 255, 1);
  for (const auto& [format, bayer] : {std::pair{PixelFormat::rgb, BayerPattern::none},
                                      {PixelFormat::gray8, BayerPattern::rggb}}) {
    const Frame frame{
        .layout = format == PixelFormat::rgb ? Frame::Layout::packed : Frame::Layout::gray8,
        .width = 2,
        .height = 2};
    const ComponentLayout layout({.format = format}, frame, bayer);
    for (Bench& on : benches()) {
      const Plane<uint8_t> from = on.plane(colours);
      const Plane<uint8_t> to = on.plane(uniform<uint8_t>(kSize, 4, 0, 255, 2));
      const auto channels = [](const Plane<uint8_t>& p) {
        return ChannelCopies{{{p, {}}, {p.layer(1), {}}, {p.layer(2), {}}, {p.layer(3), {}}}};
      };
      const Components components = layout.mix(on.workspace, channels(from));
      layout.unmix(*on.executor, components, {}, channels(to));
      EXPECT_TRUE(on.holds(to, computed<uint8_t>(kSize, layout.count(), [&](int x, int y, int c) {
                             return colours.at(x, y, c);
                           })));
      double gap = 0;
      for (int c = 0; c < layout.count(); ++c) {
        gap += std::pow(download(*on.executor, components[c]).at(9, 9), 2) -
               std::pow(colours.at(9, 9, c), 2);
      }
      EXPECT_NEAR(gap, 0, 0.1) << on.name;
    }
  }
}

TEST(DenoiserKernels, UnmixingInvertsTheMeanOfClippedNoise) {
  constexpr double kDeviation = 20;
  const Floats truth = computed<float>({256, 1}, 1, [](int x, int, int) { return x; });
  const auto excess = [&](double room) {
    const double z = room / kDeviation;
    return kDeviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) -
           room * std::erfc(z / std::numbers::sqrt2) / 2;
  };
  const Floats means = computed<float>(
      {256, 1}, 1, [&](int x, int, int) { return x + excess(x) - excess(255 - x); });
  for (Bench& on : benches()) {
    const UnmixComponents kernel{
        {on.plane(means)}, {1}, {{}, on.blank<float>({256, 1})}, 255, {kDeviation, kDeviation}};
    on.launch(kernel, {256, 1});
    EXPECT_TRUE(on.holds(kernel.channel.floats, truth, 0.07 * kDeviation));
  }
}

TEST(DenoiserKernels, AnImpulseMovesTowardsTheSmoothestSurface) {
  const Floats from = values(kSize, 1, 100, 130, 1);
  const auto noisy = uniform<uint8_t>(kSize, 1, 0, 255, 2);
  const auto chosen = computed<uint8_t>(
      kSize, 1, [&](int x, int y, int) { return noisy.at(x, y) ^ ((x + y) % 2); });
  for (const float odds : {0.F, 0.1F}) {
    const Floats expected = computed<float>(kSize, 1, [&](int x, int y, int) {
      const auto at = [&](int dx, int dy) -> double { return from.clamped(x + dx, y + dy); };
      const double sharpness = odds == 0 ? 1 : 0.7;
      double smooth = 0;
      double activity = 0;
      double off_lines = 1e9;
      for (const auto& [u, v] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
        smooth += at(u, v) / 4 + sharpness * (0.185 * at(u, v) - 0.14 * at(u - v, u + v) -
                                              0.045 * at(2 * u, 2 * v));
        activity += abs(at(u, v) - at(u - v, u + v)) + abs(at(u, v) - at(u + v, v - u)) +
                    abs(at(u, v) - at(2 * u, 2 * v));
        for (const double line : {at(u, v) + at(-u, -v), at(u - v, u + v) + at(v - u, -u - v)})
          off_lines = min(off_lines, abs(noisy.at(x, y) - line / 2));
      }
      const bool was_changed = (x + y) % 2 == 1;
      if (odds == 0) return std::lerp(at(0, 0), smooth, was_changed ? 0.6 : 0);
      const double off = noisy.at(x, y) - smooth;
      const double distance =
          (abs(off) + 0.6 * min(off_lines, abs(off))) / (0.155 * activity + 19 * 2);
      return smooth + off / (1 + std::pow(distance, 6) * odds * (was_changed ? 2.5 : 1));
    });
    for (Bench& on : benches()) {
      const MendImpulses kernel{{on.plane(noisy), {}},
                                {on.plane(chosen), {}},
                                on.plane(from),
                                on.blank<float>(kSize),
                                2,
                                odds};
      on.launch(kernel, kSize);
      EXPECT_TRUE(on.holds(kernel.to, expected, 2e-3));
    }
  }
}

TEST(DenoiserKernels, AStuckPixelTakesTheMiddleOfItsNeighbours) {
  Floats image(3, 3);
  image.values = {99, 2, 0, 8, 99, 99, 0, 4, 0};
  Floats expected = image;
  expected.at(0, 0) = 5;
  expected.at(1, 1) = 6;
  for (Bench& on : benches()) {
    const CameraProfile camera{.size = {3, 3}, .stuck = {{0, 0}, {1, 1}}};
    EXPECT_TRUE(on.holds(
        without_stuck_pixels(on.workspace, camera, {{3, 3}}, {}, {{{{}, on.plane(image)}}})[0]
            .floats,
        expected));
  }
}

}  // namespace
}  // namespace cellular::testing
