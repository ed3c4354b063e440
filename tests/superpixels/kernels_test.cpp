// The kernels around clustering and merging, against their definitions.
#include <algorithm>
#include <array>
#include <numeric>

#include "matrix/topologies.h"
#include "superpixels/boundaries.h"
#include "superpixels/clusters.h"
#include "superpixels/features.h"
#include "superpixels/pieces.h"
#include "superpixels/published.h"
#include "superpixels/results.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{70, 23};
constexpr Size kPacked{3 * kSize.width, kSize.height};

int mean(int a, int b) { return (a + b + 1) / 2; }

template <class T>
Frame packed_frame(Frame::Layout layout, Plane<T> values) {
  const Plane<const uint8_t> bytes{reinterpret_cast<const uint8_t*>(values.data), kSize.width,
                                   kSize.height, values.pitch * static_cast<int>(sizeof(T))};
  return {.layout = layout, .width = kSize.width, .height = kSize.height, .planes = {bytes}};
}

TEST(SuperpixelKernels, ColoursBecomeLiftedLumaAndCompressedChroma) {
  const auto rgb = uniform<uint8_t>(kPacked, 1, 0, 255, 1);
  const auto expected = computed<uint8_t>(kSize, 3, [&](int x, int y, int c) {
    const int red = rgb.at(3 * x, y);
    const int green = rgb.at(3 * x + 1, y);
    const int blue = rgb.at(3 * x + 2, y);
    const int luma = mean(green, mean(red, mean(green, blue)));
    if (c == 0) return std::min(luma + mean(luma, 0), mean(luma, 255));
    const int step = c == 1 ? red - green : mean(red, green) - blue;
    const int compressed = abs(step) <= 48 ? 2 * abs(step) : 96 + mean(abs(step) - 48, 0);
    return std::clamp(step < 0 ? 128 - compressed : 128 + compressed, 0, 255);
  });
  for (Bench& on : benches()) {
    const Plane<uint8_t> colour = on.blank<uint8_t>(kSize, 3);
    on.launch(ToOpponentColours{packed_frame(Frame::Layout::packed, on.plane(rgb)), colour}, kSize);
    EXPECT_TRUE(on.holds(colour, expected));
  }
}

TEST(SuperpixelKernels, AMapsBrightnessKeepsAllSixteenBits) {
  const auto rgb = uniform<uint16_t>(kPacked, 1, 0, UINT16_MAX, 2);
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    return (rgb.at(3 * x, y) + 2 * rgb.at(3 * x + 1, y) + rgb.at(3 * x + 2, y)) / 4.;
  });
  for (Bench& on : benches()) {
    const Plane<uint16_t> brightness = on.blank<uint16_t>(kSize);
    on.launch(ReadBrightness{packed_frame(Frame::Layout::words, on.plane(rgb)), brightness}, kSize);
    EXPECT_TRUE(on.holds(brightness, expected, 0.75));
  }
}

TEST(SuperpixelKernels, AWeightMixesTheUnitWithTheGradient) {
  const auto colour = computed<uint8_t>(
      kSize, 3, [](int x, int y, int c) { return random_bits(3, c, x, y) % (x + 1); });
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    int gradient = 0;
    for (const auto [axis, c] : positions({2, 3})) {
      gradient += abs(colour.clamped(x + axis, y + 1 - axis, c) -
                      colour.clamped(x - axis, y - 1 + axis, c));
    }
    return 0.75 * 256 + 0.25 * std::clamp(8 * gradient, 64, 1024);
  });
  for (Bench& on : benches()) {
    const Plane<uint16_t> weights = on.blank<uint16_t>(kSize);
    on.launch(WeighGradient{on.plane(colour), 8192, weights}, kSize);
    EXPECT_TRUE(on.holds(weights, expected));
  }
}

TEST(SuperpixelKernels, AMapIsSummedOverEachPixelsFootprintAndWeighedAgainstItsMean) {
  const auto map = uniform<uint16_t>({4 * kSize.width, 2 * kSize.height}, 1, 0, 60000, 4);
  const auto sums = computed<double>(kSize, 1, [&](int x, int y, int) {
    int sum = 0;
    for (const auto [i, j] : positions({4, 2})) sum += 2 * map.at(4 * x + i, 2 * y + j);
    return sum;
  });
  const double average =
      std::accumulate(sums.values.begin(), sums.values.end(), 0.) / sums.values.size();
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    return std::clamp(256 + 9 * 256 * (sums.at(x, y) / average - 1), 64., 1024.);
  });
  for (Bench& on : benches()) {
    const StretchMap stretch{on.plane(map), 4, 2, on.blank<float>(kSize), on.array<int64_t>({0})};
    on.launch(stretch, {ceil_div(kSize.width, StretchMap::kColumns), kSize.height});
    EXPECT_TRUE(on.holds(stretch.stretched, sums));
    const Plane<uint16_t> weights = on.blank<uint16_t>(kSize);
    on.launch(WeighMap{stretch.stretched, stretch.total, 9, weights}, kSize);
    EXPECT_TRUE(on.holds(weights, expected, 1.01));
  }
}

TEST(SuperpixelKernels, ThePublishedWeightsAndChancesFollowSobelsGradient) {
  const auto rgb = uniform<uint8_t>(kSize, 3, 0, 120, 5);
  const auto gradient = computed<uint8_t>(kSize, 1, [&](int x, int y, int) {
    double across = 0;
    double down = 0;
    for (const auto [i, j] : positions({3, 3})) {
      const auto at = [&, i = i, j = j](int c) { return rgb.clamped(x + i - 1, y + j - 1, c); };
      const double brightness = (at(0) + 2 * at(1) + at(2)) / 4.;
      across += (i - 1) * (2 - abs(j - 1)) * brightness / 8;
      down += (j - 1) * (2 - abs(i - 1)) * brightness / 8;
    }
    return std::sqrt(across * across + down * down);
  });
  const auto expected = computed<uint16_t>(kSize, 2, [&](int x, int y, int layer) {
    const int g = gradient.at(x, y);
    return layer == 0 ? (256 + std::clamp(40 * g, 64, 1024)) / 2 : UINT16_MAX / (1 + g * g);
  });
  for (Bench& on : benches()) {
    const Plane<uint8_t> found = on.blank<uint8_t>(kSize);
    on.launch(FindGradient{on.plane(rgb), found}, kSize);
    EXPECT_TRUE(on.holds(found, gradient));
    const Plane<uint16_t> both = on.blank<uint16_t>(kSize, 2);
    on.launch(WeighAsPublished{found, 0.5F, both, both.layer(1)}, kSize);
    EXPECT_TRUE(on.holds(both, expected));
  }
}

class SuperpixelCentres : public ::testing::Test {
 protected:
  struct Cluster {
    double area = 0;
    double mass = 0;
    double x = 0;  // From the image's edge.
    double y = 0;
    std::array<double, 3> colour{};
    std::array<double, 3> variance{};
  };

  void expect_model(const Centre& centre, const Cluster& cluster) const {
    double bias = 0;
    for (int c = 0; c < 3; ++c) {
      const double variance = 36 + 0.65 * cluster.variance[c];
      EXPECT_NEAR(centre.colour[c], 128 * cluster.colour[c], 1.1);
      EXPECT_NEAR(centre.colour_gain[c], 4096 / std::sqrt(variance), 1.1);
      bias += 400 * std::log2(variance / 36);
    }
    EXPECT_NEAR(centre.bias, bias, 5);
    const double radius = (std::sqrt(cluster.area) +
                           kPrior.spacing * std::sqrt(mean_weight_ * cluster.area / cluster.mass)) /
                          2;
    EXPECT_NEAR(centre.x, 256 * cluster.x, 1.1);
    EXPECT_NEAR(centre.y, 256 * cluster.y, 1.1);
    EXPECT_NEAR(centre.space_gain, 2048 / radius, 1.1);
    EXPECT_NEAR(centre.window, 1.5 * radius, 1.1);
  }

  static constexpr CentrePrior kPrior{{8}, 12, 1, 1, 100};
  Pixels<uint8_t> colour_ = uniform<uint8_t>(kSize, 3, 20, 90, 6);
  Pixels<uint16_t> weights_ = uniform<uint16_t>(kSize, 1, 64, 1024, 7);
  double mean_weight_ =
      std::accumulate(weights_.values.begin(), weights_.values.end(), 0.) / weights_.values.size();
};

TEST_F(SuperpixelCentres, ASeedHasTheColourUnderItAndTheSizeThatTheDensityAsksFor) {
  const std::vector<Point> seeds{{5, 9}, {500, 200}, {1119, 367}};
  for (Bench& on : benches()) {
    const Samples samples{on.plane(colour_), on.plane(weights_)};
    auto* const centres = on.workspace.array<Centre>(seeds.size());
    on.launch(ProjectSeeds{samples, Density::of(on.workspace, samples.weights), kPrior,
                           on.array(seeds), centres},
              {3, 1});
    for (int i = 0; i < 3; ++i) {
      const int x = seeds[i].x / 16;
      const int y = seeds[i].y / 16;
      const double mass = mean_weight_ * kPrior.spacing * kPrior.spacing;
      Cluster cluster{mass / weights_.at(x, y), mass, seeds[i].x / 16.,
                      seeds[i].y / 16.,         {},   {100, 100, 100}};
      for (int c = 0; c < 3; ++c) cluster.colour[c] = colour_.at(x, y, c);
      expect_model(on.executor->download(centres + i), cluster);
    }
  }
}

TEST_F(SuperpixelCentres, ACentreIsTheGaussianOfItsPixels) {
  constexpr int kArea = 20 * kSize.height;
  const auto winners =
      computed<int16_t>(kSize, 1, [](int x, int, int) { return x / 20 == 1 ? 0 : kNoLabel; });
  Cluster cluster{kArea, 0, 30, kSize.height / 2.};
  for (const auto [x, y] : positions({20, kSize.height})) {
    cluster.mass += weights_.at(x + 20, y);
    for (int c = 0; c < 3; ++c) {
      cluster.colour[c] += 1. * colour_.at(x + 20, y, c) / kArea;
      cluster.variance[c] += std::pow(colour_.at(x + 20, y, c), 2) / kArea;
    }
  }
  for (int c = 0; c < 3; ++c) cluster.variance[c] -= std::pow(cluster.colour[c], 2);
  for (Bench& on : benches()) {
    const Samples samples{on.plane(colour_), on.plane(weights_)};
    auto* const tallies = on.workspace.array<PixelTally>(2);
    on.launch(TallyWinners{samples, on.plane(winners), 2, tallies});
    const FitCentres fit{tallies, Density::of(on.workspace, samples.weights), kPrior,
                         on.array<Point>({{0, 0}, {7, 7}}), on.workspace.array<Centre>(2)};
    on.launch(fit, {2, 1});
    expect_model(on.executor->download(fit.centres), cluster);
    EXPECT_EQ(on.executor->download(fit.neurons).x, 16 * 30);
    EXPECT_EQ(on.executor->download(fit.neurons + 1).x, 7) << "it has no pixels";
  }
}

TEST(SuperpixelKernels, PiecesTakeTheirRegionsLabelsAndAreEnlargedInAFrameOfNoLabel) {
  constexpr Size kHalf{35, 12};
  const auto pieces = uniform<int32_t>(kHalf, 1, 0, 49, 8);
  const std::vector<int32_t> labels = uniform<int32_t>({50, 1}, 1, 0, 30000, 9).values;
  const auto expected =
      computed<int16_t>({kSize.width + 2, kSize.height}, 1, [&](int x, int y, int) {
        return x == 0 || x > kSize.width ? kNoLabel : labels[pieces.at((x - 1) / 2, y / 2)];
      });
  for (Bench& on : benches()) {
    const Plane<int16_t> half = on.blank<int16_t>(kHalf);
    const Plane<int16_t> full = on.blank<int16_t>(kSize);
    on.launch(LabelPieces{on.plane(pieces), on.array(labels), half},
              {kHalf.width + 1, kHalf.height});
    on.launch(EnlargeLabels{half, full}, {kSize.width + 1, kSize.height});
    EXPECT_TRUE(on.holds(Plane<int16_t>{full.data - 1, expected.width, expected.height, full.pitch},
                         expected));
  }
}

// The clusters that FindPieces leaves, if it must find from `least` pieces to `most`.
Pixels<int16_t> clusters_within(Bench& on, const Pixels<int16_t>& winners, int least, int most) {
  const Samples samples{on.blank<uint8_t>(kSize, 3), on.blank<uint16_t>(kSize)};
  const auto graph = FindPieces::make(on.workspace, samples, on.plane(winners), least, most, true);
  on.launch(graph);
  const GraphSize size = on.executor->download(graph.size);
  EXPECT_TRUE(size.pieces >= least && graph.holds(size)) << on.name;
  return download(*on.executor, graph.winners);
}

TEST(SuperpixelKernels, TooManyPiecesAreCoarsenedByGivingEachSquareToItsFirstPixel) {
  const auto winners = uniform<int16_t>(kSize, 1, 0, 99, 10);
  const auto expected = computed<int16_t>(
      kSize, 1, [&](int x, int y, int) { return winners.at(x - x % 4, y - y % 4); });
  for (Bench& on : benches()) {
    EXPECT_TRUE(clusters_within(on, winners, 1, kSize.width * kSize.height / 8) == expected)
        << on.name;
  }
}

TEST(SuperpixelKernels, CutsPartTwoNeighboursJustIfTheirClustersOrTheirSidesOfTheCutDiffer) {
  const auto winners =
      computed<int16_t>(kSize, 1, [](int x, int y, int) { return (x + y) / 11 % 3; });
  const auto past = uniform<int16_t>(kSize, 1, 0, 2, 12);
  const auto squares =
      computed<int16_t>(kSize, 1, [](int x, int y, int) { return y / 5 * 99 + x / 5; });
  const int hundredth = kSize.width * kSize.height / 100;
  for (Bench& on : benches()) {
    const auto expect_cut = [&](const Pixels<int16_t>& parts, const Pixels<int16_t>& clusters,
                                const Pixels<int16_t>& sides) {
      for (const auto [x, y] : positions(kSize)) {
        for (const int down : {0, 1}) {
          const auto joins = [&, x = x, y = y](const Pixels<int16_t>& labels) {
            return labels.at(x, y) == labels.clamped(x + 1 - down, y + down);
          };
          ASSERT_EQ(joins(parts), joins(clusters) && joins(sides)) << on.name;
        }
      }
    };
    const CutClusters cut{on.plane(past), on.plane(winners)};
    on.launch(cut, kSize);
    expect_cut(download(*on.executor, cut.winners), winners, past);
    // Too few pieces are cut along squares, which are all that is left if there is no more room.
    expect_cut(clusters_within(on, winners, hundredth, INT32_MAX), winners, squares);
    expect_cut(clusters_within(on, winners, hundredth, hundredth), squares, squares);
  }
}

TEST(SuperpixelKernels, LabelsAreCarriedAlongTheFlowAndMendedByTheirColours) {
  constexpr Size kFull{2 * kSize.width, 2 * kSize.height};
  const auto flow = uniform<float>({2 * kSize.width, kSize.height}, 1, -2, 2, 11);
  const auto full = uniform<int16_t>(kFull, 1, 0, 999, 12);
  const auto past = uniform<int16_t>(kSize, 1, 1000, 1999, 13);
  const std::array colours{uniform<uint8_t>(kSize, 3, 30, 170, 14),
                           uniform<uint8_t>(kSize, 3, 0, 140, 15)};
  std::array<int, 3> light{};
  for (size_t i = 0; i < colours[0].values.size(); ++i)
    light.at(i % 3) += colours[0].values[i] - colours[1].values[i];
  const auto step = [&](int x, int y, int axis) {
    return static_cast<int>(flow.at(2 * x + axis, y));
  };
  const auto carried = computed<int16_t>(kSize, 1, [&](int x, int y, int) {
    if (step(x, y, 0) == 0 && step(x, y, 1) == 0) return past.at(x, y);
    return full.clamped(2 * (x + step(x, y, 0)) + 1, 2 * (y + step(x, y, 1)) + 1);
  });
  const std::vector<Position> all = positions(kSize);
  const auto mended = computed<int16_t>(kSize, 1, [&](int x, int y, int) -> int {
    const Position match{std::clamp(x + step(x, y, 0), 0, kSize.width - 1),
                         std::clamp(y + step(x, y, 1), 0, kSize.height - 1)};
    const auto cost = [&](Position at) {
      if (std::max(abs(at.x - match.x), abs(at.y - match.y)) > 3) return INT32_MAX;
      int total = 2 * (abs(at.x - match.x) + abs(at.y - match.y));
      for (int c = 0; c < 3; ++c) {
        total += abs(colours[0].at(x, y, c) - light.at(c) / (kSize.width * kSize.height) -
                     colours[1].at(at.x, at.y, c));
      }
      return total;
    };
    if (cost(match) < 45) return carried.at(x, y);
    const Position best = std::ranges::min(all, {}, cost);
    return cost(best) < 45 ? past.at(best.x, best.y) : 2000;
  });
  for (Bench& on : benches()) {
    const FlowBack back{on.plane(flow).corner(kSize.width, kSize.height), 1};
    const CarryLabels carry{back, on.plane(full), on.plane(past), 1, on.blank<int16_t>(kSize)};
    on.launch(carry, kSize);
    EXPECT_TRUE(on.holds(carry.carried, carried));
    auto* const totals = on.workspace.filled<int64_t>(6);
    for (const ptrdiff_t i : {0, 1})
      on.launch(SumColours{on.plane(colours.at(i)), totals + 3 * i}, {kSize.height, 1}, 3);
    on.launch(MendCarriedLabels{back, on.plane(colours[0]), on.plane(colours[1]), totals,
                                carry.past, 1, 2000, carry.carried},
              kSize);
    EXPECT_TRUE(on.holds(carry.carried, mended));
  }
}

TEST(SuperpixelKernels, APiecesPastLabelIsThatUnderItsCentre) {
  const auto stripes = computed<int16_t>(kSize, 1, [](int x, int, int) { return x / 7; });
  const auto past = uniform<int16_t>(kSize, 1, 0, 30000, 15);
  for (Bench& on : benches()) {
    const Samples samples{on.blank<uint8_t>(kSize, 3), on.blank<uint16_t>(kSize)};
    const FindPieces graph = FindPieces::make(on.workspace, samples, on.plane(stripes));
    on.launch(graph);
    auto* const found = on.workspace.filled<uint32_t>(10, UINT8_MAX);
    on.launch(FindPastLabels{graph.pieces, graph.tallies, on.plane(past), found}, kSize);
    for (int piece = 0; piece < 10; ++piece)
      EXPECT_EQ(on.executor->download(found + piece), past.at(7 * piece + 3, 11)) << on.name;
  }
}

TEST(SuperpixelKernels, RenamingLooksEachLabelUp) {
  const auto labels = uniform<int16_t>(kSize, 1, 0, 49, 16);
  const std::vector<int32_t> names = uniform<int32_t>({50, 1}, 1, 0, 30000, 17).values;
  const auto expected =
      computed<int16_t>(kSize, 1, [&](int x, int y, int) { return names[labels.at(x, y)]; });
  for (Bench& on : benches()) {
    const Plane<int16_t> plane = on.plane(labels);
    on.launch(RenameLabels{plane, on.array(names), plane}, kSize);
    EXPECT_TRUE(on.holds(plane, expected));
  }
}

TEST(SuperpixelKernels, ANeuronTakesTheFirstOfTheNearestPixelsInRangeThatIsOnNoEdge) {
  constexpr int kRange = 2;
  constexpr int kCount = 23;
  const auto rgb = uniform<uint8_t>(kSize, 3, 0, 255, 18);
  const auto gradient = uniform<uint8_t>(kSize, 1, 7, 20, 19);
  const auto weights = uniform<uint16_t>(kSize, 1, 1, kGreatestWeight, 20);
  for (const Topology topology : kTopologies) {
    const auto cells = SpiralCells::make(topology, kSize.width, kSize.height, 4, 9);
    const Lattice pixels = Lattice::of_pixels(topology, kSize.width, kSize.height);
    std::vector<Point> places;
    std::vector<int> expected;
    for (int i = 0; i < kCount; ++i) {
      places.push_back({16 * 3 * i + 5, 16 * i + 11});
      Position best{3 * i, i};
      int fewest = kRange + 1;
      for (const auto [x, y] : positions(kSize)) {
        const int steps = pixels.steps_between({3 * i, i}, {x, y});
        if (gradient.at(x, y) >= 8 || steps >= fewest) continue;
        best = {x, y};
        fewest = steps;
      }
      const auto tone = [&](int c) { return rgb.at(best.x, best.y, c) << kAttributeBits; };
      expected.insert(expected.end(),
                      {16 * best.x + 8, 16 * best.y + 8, tone(0), tone(1), tone(2),
                       (255 << kAttributeBits) * weights.at(best.x, best.y) / kGreatestWeight});
    }
    for (Bench& on : benches()) {
      const Attributes<Point> neurons{{on.array(places), on.array(places), on.array(places)}};
      on.launch(
          ProjectOffEdges{
              {cells, on.plane(weights)}, on.plane(rgb), on.plane(gradient), kRange, neurons},
          {kCount, 1});
      std::vector<int> found;
      for (const auto [attribute, i] : positions({3, kCount})) {
        const Point pair = on.executor->download(neurons[attribute] + i);
        found.insert(found.end(), {pair.x, pair.y});
      }
      EXPECT_EQ(found, expected) << on.name;
    }
  }
}

}  // namespace
}  // namespace cellular::testing
