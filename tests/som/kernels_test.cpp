// The kernels that prepare a SOM's weights and its ring, against their definitions.
#include <algorithm>

#include "som/training.h"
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

}  // namespace
}  // namespace cellular::testing
