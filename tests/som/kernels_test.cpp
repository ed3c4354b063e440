// The kernels that prepare a SOM and draw its points, against their definitions.
#include <algorithm>
#include <array>
#include <numeric>

#include "matrix/topologies.h"
#include "som/trainer.h"
#include "support/bench.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{150, 70};

TEST(SomKernels, AMapIsScaledToItsGreatestKnownValueAndItsFirstFaultIsNamed) {
  auto map = uniform<float>(kSize, 1, -1, 499, 1);
  map.at(3, 2) = INFINITY;
  map.at(9, 9) = 500;
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    return std::isinf(map.at(x, y)) ? 1 : std::max(map.at(x, y) / 500. * 65535, 1.);
  });
  auto faulty = map;
  faulty.at(140, 5) = -2;
  faulty.at(1, 6) = NAN;
  for (Bench& on : benches()) {
    EXPECT_TRUE(on.holds(weights_of(on.workspace, "the map", on.plane(map)), expected, 0.51));
    EXPECT_THAT([&] { weights_of(on.workspace, "the map", on.plane(faulty)); },
                fails_with("the map is negative (-2) at x = 140, y = 5"));
  }
}

TEST(SomKernels, ContrastIsThePowerOfOneAndAHalf) {
  const auto weights = uniform<uint16_t>(kSize, 1, 1, 1024, 2);
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    return std::max(1024 * std::pow(weights.at(x, y) / 1024., 1.5), 1.);
  });
  for (Bench& on : benches())
    EXPECT_TRUE(on.holds(with_contrast(on.workspace, on.plane(weights), 1024), expected, 1));
}

TEST(SomKernels, AStretchedRingRunsEvenlyAlongTheSmallerOne) {
  const std::vector<Point> corners{{100, 50}, {9000, 700}, {8000, 7000}, {30, 4000}, {500, 900}};
  for (Bench& on : benches()) {
    const Network small{Lattice::of_tiles(Topology::quad, 5, 1), true, on.array(corners)};
    const Network large = Network::ring(on.workspace, 37);
    on.launch(StretchRing{small, large}, {37, 1});
    for (int i = 0; i < 37; ++i) {
      const double along = i * 5. / 37;
      const Point a = corners[i * 5 / 37];
      const Point b = corners[(i * 5 / 37 + 1) % 5];
      const Point found = on.executor->download(large.neurons + i);
      EXPECT_NEAR(found.x, std::lerp(1. * a.x, 1. * b.x, std::fmod(along, 1)), 1) << on.name;
      EXPECT_NEAR(found.y, std::lerp(1. * a.y, 1. * b.y, std::fmod(along, 1)), 1) << on.name;
    }
  }
}

// Where the sum of `masses`, each spread over a length of 1, reaches a share of the whole.
double quantile(const std::vector<double>& masses, double share) {
  double left = share * std::accumulate(masses.begin(), masses.end(), 0.);
  int i = 0;
  while (i + 1 < std::ssize(masses) && left >= masses[i]) left -= masses[i++];
  return i + left / masses[i];
}

TEST(SomKernels, TheLayoutGivesEachRowAnEqualShareOfTheMassAndEachNeuronOneOfItsRows) {
  const auto random = uniform<int>(kSize, 1, 1, 200, 3);
  const auto weights = computed<uint16_t>(
      kSize, 1, [&](int x, int y, int) { return random.at(x, y) * (1 + abs(x - 2 * y)); });
  std::vector<double> rows(kSize.height);
  for (const auto [x, y] : positions(kSize)) rows[y] += weights.at(x, y);
  for (const Topology topology : kTopologies) {
    const Lattice lattice = Lattice::of_tiles(topology, 7, 5);
    std::vector<std::array<double, 2>> expected;
    for (const auto [column, row] : positions({7, 5})) {
      std::vector<double> columns(kSize.width);
      for (const auto [x, y] : positions(kSize)) {
        if (y + 1 > quantile(rows, row / 5.) && y <= quantile(rows, (row + 1) / 5.))
          columns[x] += weights.at(x, y);
      }
      const double within = lattice.is_staggered ? 0.25 + row % 2 * 0.5 : 0.5;
      expected.push_back(
          {quantile(columns, (column + within) / 7), quantile(rows, (row + 0.5) / 5)});
    }
    for (Bench& on : benches()) {
      const Network network{lattice, false, on.workspace.array<Point>(35)};
      on.launch(LayOutNetwork{Density::of(on.workspace, on.plane(weights)), network, 8}, {7, 5});
      for (int i = 0; i < 35; ++i) {
        const Point found = on.executor->download(network.neurons + i);
        EXPECT_NEAR(found.x, 256 * expected[i][0], 1.01) << on.name;
        EXPECT_NEAR(found.y, 256 * expected[i][1], 1.01) << on.name;
      }
    }
  }
}

class SomDraws : public ::testing::Test {
 protected:
  static constexpr Size kArea{40, 24};
  static constexpr int kBits = 4;
  static constexpr Point kExtent{kArea.width << kBits, kArea.height << kBits};
  static constexpr int kNeurons = 30;
  static constexpr int kDraws = 70;
  static constexpr int kSeed = 5;
  static constexpr int kRound = 3;

  struct Candidate {
    Point at;
    int density = 1;
    int chance = 1;
  };

  static std::vector<Point> scattered(int count, uint32_t seed) {
    const auto random = uniform<int>({count, 1}, 2, 0, 9999, seed);
    std::vector<Point> all(count);
    for (int i = 0; i < count; ++i)
      all[i] = {random.at(i, 0, 0) % kExtent.x, random.at(i, 0, 1) % kExtent.y};
    return all;
  }

  // Each cell draws its share, at even steps round its wheel. A point lands anywhere in a square
  // of side `spread`.
  static std::vector<Point> drawn(const std::vector<Candidate>& all, const CellMatrix& matrix,
                                  int spread) {
    double total = 0;
    for (const Candidate& each : all) total += each.density;
    std::vector<Point> points;
    for (const auto [column, row] : positions({matrix.lattice.columns, matrix.lattice.rows})) {
      std::vector<Point> wheel;
      double due = 0;
      for (const Candidate& each : all) {
        const Site cell = matrix.cell_of(each.at);
        if (cell.column != column || cell.row != row) continue;
        wheel.insert(wheel.end(), each.chance, each.at);
        due += kDraws * each.density / total;
      }
      uint64_t bits = random_bits(kSeed, kRound, row, column);
      const auto count = static_cast<int>(due + static_cast<uint16_t>(bits) / 65536.);
      const double phase = static_cast<uint16_t>(bits >> 16) / 65536.;
      for (int i = 0; i < count; ++i) {
        const Point at = wheel[static_cast<int>((i + phase) / count * wheel.size())];
        bits = scramble(bits);
        points.push_back({at.x - at.x % spread + static_cast<int>(bits % spread),
                          at.y - at.y % spread + static_cast<int>((bits >> 32) % spread)});
      }
    }
    return points;
  }

  // Launches a kernel that must add each of `points` to the pull of its nearest neuron.
  template <class K>
  void expect_pulls(Bench& on, K kernel, const Lattice& cells,
                    const std::vector<Point>& points) const {
    std::vector<std::array<int64_t, 3>> expected(kNeurons);
    for (const Point at : points) {
      const auto nearest = std::ranges::min_element(neurons_, {}, [&](Point neuron) {
        return (neuron.x - at.x) * (neuron.x - at.x) + (neuron.y - at.y) * (neuron.y - at.y);
      });
      auto& sums = expected[nearest - neurons_.begin()];
      sums = {sums[0] + at.x, sums[1] + at.y, sums[2] + 1};
    }
    kernel.neurons = BufferedCells::make(on.workspace, {}, kExtent, kNeurons);
    kernel.pulls = on.workspace.filled<Pull>(kNeurons);
    on.launch(RefreshCells{on.array(neurons_), kNeurons, kernel.neurons});
    on.executor->launch(kernel, grid_of(cells));
    std::vector<std::array<int64_t, 3>> found;
    for (const Pull pull : download(*on.executor, static_cast<Pull*>(kernel.pulls), kNeurons))
      found.push_back({pull.x, pull.y, pull.weight});
    EXPECT_EQ(found, expected) << on.name;
  }

  std::vector<Point> neurons_ = scattered(kNeurons, 4);
};

TEST_F(SomDraws, ACellDrawsItsShareOfTheDensityFromItsPixelsByTheirChances) {
  const auto density = computed<uint16_t>(kArea, 1, [](int x, int y, int) { return 1 + x * y; });
  const auto chances = uniform<uint16_t>(kArea, 1, 1, 9, 5);
  for (const Topology topology : kTopologies) {
    const auto cells = SpiralCells::make(topology, kArea.width, kArea.height, kBits, 20);
    std::vector<Candidate> pixels;
    for (const auto [x, y] : positions(kArea)) {
      pixels.push_back(
          {{cells.middle_of(x), cells.middle_of(y)}, density.at(x, y), chances.at(x, y)});
    }
    const std::vector<Point> points = drawn(pixels, cells.matrix, 1 << kBits);
    for (Bench& on : benches()) {
      const auto source = pixel_source(on.workspace, cells, on.plane(density), on.plane(chances));
      expect_pulls(on, DrawAndCompete<PixelSource>{source, {}, kDraws, kSeed, kRound, nullptr},
                   source.lattice(), points);
    }
  }
}

TEST_F(SomDraws, ACellDrawsItsShareOfThePointsOrInABatchAllOfThem) {
  constexpr int kCount = 200;
  for (Bench& on : benches()) {
    const auto cells = BufferedCells::make(on.workspace, {}, kExtent, kCount);
    const CellMatrix& matrix = cells.matrix;
    std::vector<Point> points = scattered(kCount, 6);
    std::ranges::sort(points, {},
                      [&](Point at) { return matrix.lattice.index_of(matrix.cell_of(at)); });
    std::vector<Candidate> all(kCount);
    for (int i = 0; i < kCount; ++i) all[i].at = points[i];
    const PointData data{cells, on.array(points)};
    on.launch(RefreshCells{data.points, kCount, cells});
    expect_pulls(on, DrawAndCompete<PointData>{data, {}, kDraws, kSeed, kRound, nullptr},
                 matrix.lattice, drawn(all, matrix, 1));
    expect_pulls(on, AllCompete<PointData>{data, {}, nullptr}, matrix.lattice, points);
  }
}

}  // namespace
}  // namespace cellular::testing
