// The kernels that follow stereo's search, against their definitions.
#include "stereo/finishing.h"

#include <algorithm>
#include <map>

#include "stereo/confidence.h"
#include "stereo/sky.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{147, 29};

bool is_inside(int x, int y = 0) { return x >= 0 && x < kSize.width && y >= 0 && y < kSize.height; }

// Each kind comes in runs of any length.
Pixels<uint8_t> random_agreement(Size size = kSize) {
  return computed<uint8_t>(size, 2, [](int x, int y, int view) {
    constexpr std::array kKinds{Agreement::kFails, Agreement::kNearly, Agreement::kPasses};
    return kKinds[random_bits(1, view, x / (1 + y * y / 8), y) % 3];
  });
}

int colour_difference(const Pixels<uint8_t>& colour, int x, int y, int dx, int dy) {
  int most = 0;
  for (int c = 0; c < 3; ++c)
    most = std::max(most, abs(colour.at(x, y, c) - colour.clamped(x + dx, y + dy, c)));
  return most;
}

std::vector<Position> chequer() {
  std::vector<Position> places = positions({5, 5});
  std::erase_if(places, [](Position at) { return (at.x + at.y) % 2 != 0; });
  return places;
}

int weighted_median(const std::map<int, double>& weights) {
  double rest = 0;
  for (const auto& [value, weight] : weights) rest += weight;
  for (const auto& [value, weight] : weights) {
    rest -= 2 * weight;
    if (rest <= 0) return value;
  }
  return weights.rbegin()->first;
}

TEST(StereoFinishing, APixelPassesIfItsMatchPointsBackAtIt) {
  const auto labels = uniform<int16_t>(kSize, 2, -3, 4, 2);
  const auto expected = computed<uint8_t>(kSize, 2, [&](int x, int y, int view) {
    const int own = labels.at(x, y, view);
    const int match = view == 0 ? x - own : x + own;
    const int gap = is_inside(match) ? abs(labels.at(match, y, 1 - view) - own) : 9;
    return gap <= 1 ? Agreement::kPasses : gap == 2 ? Agreement::kNearly : Agreement::kFails;
  });
  for (Bench& on : benches()) {
    const CrossCheck check{on.plane(labels), on.blank<uint8_t>(kSize, 2), 1};
    on.launch(check, kSize, 2);
    EXPECT_TRUE(on.holds(check.agreement, expected));
  }
}

// Of the line that least squares put through some points, with a damped slope.
double damped_slope(const std::vector<Position>& points) {
  double middle = 0;
  for (const auto [x, d] : points) middle += x / static_cast<double>(points.size());
  double spread = FillOcclusions::kSlopeDamping;
  double lean = 0;
  for (const auto [x, d] : points) {
    spread += (x - middle) * (x - middle);
    lean += (x - middle) * d;
  }
  return lean / spread;
}

TEST(StereoFinishing, OcclusionsTakeTheirBackgroundAndTheLeftBorderFollowsTheSlope) {
  const auto agreement = random_agreement();
  const auto labels = computed<int16_t>(kSize, 1, [&](int x, int y, int) {
    const bool is_smooth = y % 2 == 0 && agreement.at(x, y) == Agreement::kPasses;
    return is_smooth ? 6 + x * (y % 4 - 1) / 3 : static_cast<int>(random_bits(3, 0, x, y) % 20);
  });
  const auto filled = [&](int x, int y, int towards_camera) -> int {
    const auto passes = [&](int at) { return agreement.at(at, y) == Agreement::kPasses; };
    int before = x;
    int after = x;
    while (is_inside(before) && !passes(before)) --before;
    while (is_inside(after) && !passes(after)) ++after;
    if (before < 0 && is_inside(after)) {
      std::vector<Position> points;
      for (int at = after; at < after + FillOcclusions::kSlopePixels && is_inside(at); ++at) {
        if (!passes(at)) continue;
        if (!points.empty() && abs(labels.at(at, y) - points.back().y) > 1) break;
        points.push_back({at, labels.at(at, y)});
      }
      const int edge = labels.at(after, y);
      return std::clamp<int>(edge + std::lround(damped_slope(points) * (x - after)),
                             std::min(edge, 2), std::max(edge, 9));
    }
    if (before < 0 || agreement.at(x, y) != Agreement::kFails) return labels.at(x, y);
    const int left = labels.at(before, y);
    const int right = is_inside(after) ? labels.at(after, y) : left;
    if (right - left >= (after - before - 1) * 5 / 16.) return towards_camera > 0 ? left : right;
    return std::clamp<int>(labels.at(x, y), std::min(left, right), std::max(left, right));
  };
  for (const int towards_camera : {1, -1}) {
    const auto expected = computed<int16_t>(
        kSize, 1, [&](int x, int y, int) { return filled(x, y, towards_camera); });
    for (Bench& on : benches()) {
      const FillOcclusions fill{on.plane(labels), on.plane(agreement), {2, 9}, towards_camera};
      on.launch(fill, {ceil_div(kSize.width, FillOcclusions::kSpan), kSize.height});
      EXPECT_TRUE(on.holds(fill.disparity, expected));
    }
  }
}

TEST(StereoFinishing, AFailingPixelTakesTheMedianOfTheSamplesThatItCouldBelongTo) {
  using Vote = VoteOnOcclusions;
  const auto labels = uniform<int16_t>(kSize, 2, -3, 12, 4);
  const auto colour = uniform<uint8_t>(kSize, 3, 0, 30, 5);
  const auto agreement = random_agreement();
  const auto expected = computed<int16_t>(kSize, 1, [&](int x, int y, int) -> int {
    if (agreement.at(x, y) != Agreement::kFails) return labels.at(x, y);
    std::map<int, double> weights;
    for (const auto [i, j] : chequer()) {
      const int dx = (i - 2) * Vote::kStep;
      const int dy = (j - 2) * Vote::kStep;
      if (!is_inside(x + dx, y + dy)) continue;
      const int d = labels.at(x + dx, y + dy);
      int penalty = Vote::kColourPenalty * colour_difference(colour, x, y, dx, dy) +
                    Vote::kPlacePenalty * ((i - 2) * (i - 2) + (j - 2) * (j - 2));
      if (dx == 0 && dy == 0) {
        penalty += is_inside(x - d) ? Vote::kOwnPenalty : Vote::kBorderPenalty;
      } else if (agreement.at(x + dx, y + dy) == Agreement::kFails) {
        penalty += Vote::kFailedPenalty;
      }
      if (is_inside(x - d) && agreement.at(x - d, y, 1) != Agreement::kFails &&
          d > labels.at(x - d, y, 1) + Vote::kHidingMargin)
        penalty += Vote::kHidingPenalty;
      weights[d] += std::ldexp(1 - penalty % Vote::kHalving / (2. * Vote::kHalving),
                               -(penalty / Vote::kHalving));
    }
    return weighted_median(weights);
  });
  for (Bench& on : benches()) {
    const Vote vote{on.plane(labels), on.blank<int16_t>(kSize), on.plane(agreement),
                    on.plane(colour), 1};
    on.launch(vote, kSize);
    EXPECT_TRUE(on.holds(vote.to, expected));
  }
}

TEST(StereoFinishing, TheWeightedMedianEqualsSortingAtAnySpread) {
  const auto colour = uniform<uint8_t>(kSize, 3, 0, 63, 6);
  const auto agreement = random_agreement();
  const auto weight_of = [](int step) { return std::max(16 - step, 0); };
  for (const int spread : {0, 2, 254, 255, 1023}) {
    const auto labels = uniform<int16_t>(kSize, 1, -500, spread - 500, 7);
    const auto expected = computed<int16_t>(kSize, 1, [&](int x, int y, int) {
      const auto strays = [&](int dx, int dy) {
        return abs(labels.clamped(x + dx, y + dy) - labels.at(x, y)) > 1;
      };
      const bool is_speck = (strays(-1, 0) && strays(1, 0)) || (strays(0, -1) && strays(0, 1));
      std::map<int, double> weights;
      for (const auto [i, j] : chequer()) {
        const int dx = 3 * i - 6;
        const int dy = 3 * j - 6;
        const int own = agreement.at(x, y) == Agreement::kFails || is_speck
                            ? WeightedMedian::kFailedWeight
                            : WeightedMedian::kOwnWeight;
        weights[labels.clamped(x + dx, y + dy)] +=
            dx == 0 && dy == 0 ? own : weight_of(colour_difference(colour, x, y, dx, dy) / 4);
      }
      return weighted_median(weights);
    });
    for (Bench& on : benches()) {
      const WeightedMedian median{on.plane(labels),
                                  on.blank<int16_t>(kSize),
                                  on.plane(colour),
                                  on.plane(agreement),
                                  3,
                                  ByteTable::of(weight_of)};
      on.launch(median, kSize);
      EXPECT_TRUE(on.holds(median.to, expected)) << spread;
    }
  }
}

TEST(StereoFinishing, AFractionIsTheLowestPointOfAParabolaThroughThreeMatches) {
  const auto whole = uniform<int16_t>(kSize, 1, -2, 9, 8);
  const auto texture = uniform<uint8_t>(kSize, 14, 115, 140, 9);
  const auto agreement = random_agreement();
  const auto expected = computed<double>(kSize, 2, [&](int x, int y, int layer) {
    const int match = x - whole.at(x, y);
    if (std::min(x, match) < 2 || std::max(x, match) >= kSize.width - 2 ||
        agreement.at(x, y) == Agreement::kFails)
      return layer == 0 ? 1. : 0.;
    const auto cost = [&](int step) {
      return (std::pow(texture.at(x, y, 6) - texture.at(match - step, y, 13), 2) +
              std::pow(texture.at(x + step, y, 6) - texture.at(match, y, 13), 2)) /
             2;
    };
    const double scale = 24 / (cost(-1) + cost(0) + cost(1) + 100);
    return layer == 0 ? 1 + std::max((cost(-1) + cost(1) - 2 * cost(0)) * scale, -12.)
                      : 8 * (cost(-1) - cost(1)) * scale;
  });
  for (Bench& on : benches()) {
    const Plane<int16_t> planes = on.blank<int16_t>(kSize, 2);
    on.launch(MeasureFractions{{{}, on.plane(texture), {}},
                               on.plane(whole),
                               on.plane(agreement),
                               planes,
                               planes.layer(1)},
              kSize);
    Pixels<int16_t> found = download(*on.executor, planes, 2);
    for (const auto [x, y] : positions(kSize)) {
      // Negative weights are rounded towards 0.
      ASSERT_NEAR(found.at(x, y), expected.at(x, y), expected.at(x, y) < 1 ? 1.5 : 0.501)
          << on.name;
      ASSERT_NEAR(found.at(x, y, 1) - 16 * whole.at(x, y) * found.at(x, y), expected.at(x, y, 1), 1)
          << on.name;
    }
  }
}

TEST(StereoFinishing, PoolingAveragesTheEstimatesOfNearbyPixelsWithinOne) {
  // Large enough for the moments to wrap.
  const auto whole = uniform<int16_t>(kSize, 1, 2000, 2003, 10);
  const auto weight = uniform<int16_t>(kSize, 1, 5, 24, 11);
  const auto fraction = uniform<int>(kSize, 1, -8, 8, 12);
  const auto estimate = [&](int x, int y) {
    return 16 * whole.clamped(x, y) + fraction.clamped(x, y);
  };
  const auto moment = computed<int16_t>(
      kSize, 1, [&](int x, int y, int) { return weight.at(x, y) * estimate(x, y); });
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    double sum = 0;
    double total = 0;
    for (const auto [i, j] : chequer()) {
      if (abs(whole.clamped(x + i - 2, y + j - 2) - whole.at(x, y)) > 1) continue;
      sum += weight.clamped(x + i - 2, y + j - 2) * estimate(x + i - 2, y + j - 2);
      total += weight.clamped(x + i - 2, y + j - 2);
    }
    return std::clamp(sum / total, 16. * whole.at(x, y) - 16, 16. * whole.at(x, y) + 16);
  });
  for (Bench& on : benches()) {
    const PoolFractions pool{on.plane(whole), on.plane(weight), on.plane(moment),
                             on.blank<int16_t>(kSize)};
    on.launch(pool, kSize);
    EXPECT_TRUE(on.holds(pool.sixteenths, expected, 0.501));
  }
}

TEST(StereoFinishing, SmoothingAveragesAPixelWithThePairsThatAreInLineWithIt) {
  const auto surface = uniform<int16_t>(kSize, 1, -30, 30, 13);
  const auto expected = computed<double>(kSize, 1, [&](int x, int y, int) {
    const int own = surface.at(x, y);
    double sum = own;
    int count = 1;
    for (const auto [dx, dy] : {Position{2, 0}, {-2, 2}, {0, 2}, {2, 2}}) {
      if (!is_inside(x + dx, y + dy) || !is_inside(x - dx, y - dy)) continue;
      const int ahead = surface.at(x + dx, y + dy);
      const int behind = surface.at(x - dx, y - dy);
      if (abs(ahead + behind - 2 * own) >= 25 || abs(ahead - own) >= 32) continue;
      sum += ahead + behind;
      count += 2;
    }
    return sum / count;
  });
  for (Bench& on : benches()) {
    const SmoothSurfaces smooth{on.plane(surface), on.blank<int16_t>(kSize), 2, 25};
    on.launch(smooth, kSize);
    EXPECT_TRUE(on.holds(smooth.to, expected, 0.501));
  }
}

TEST(StereoSky, ATileIsBlankIfItsColourIsEvenAndNothingInItWasMatched) {
  constexpr Size kTiles{19, 4};
  const auto colour = computed<uint8_t>(
      {37, 8}, 3, [](int x, int y, int c) { return 119 + random_bits(14, c, x, y) % 17; });
  const auto agreement = computed<uint8_t>(
      kSize, 1, [](int x, int y, int) { return random_bits(15, 0, x, y) % (x < 80 ? 26 : 10); });
  const auto weight = computed<int16_t>(
      kSize, 1, [](int x, int y, int) { return 1 + random_bits(16, 0, x, y) % 2; });
  const auto expected = computed<uint8_t>(kTiles, 1, [&](int x, int y, int) {
    for (const auto [a, b] : positions({9, 9})) {
      for (int c = 0; c < 3; ++c) {
        const auto at = [&](int i) {
          return colour.clamped(2 * x + i % 3 - 1, 2 * y + i / 3 - 1, c);
        };
        if (at(a) - at(b) > ClassifyTiles::kEvenLevels) return SkyTiles::kUneven;
      }
    }
    int failures = 0;
    int evidence = 0;
    for (const auto [i, j] : positions({8, 8})) {
      if (!is_inside(8 * x + i, 8 * y + j)) continue;
      failures += agreement.at(8 * x + i, 8 * y + j) == Agreement::kFails ? 1 : 0;
      evidence += weight.at(8 * x + i, 8 * y + j) - 1;
    }
    const bool is_measured =
        colour.at(2 * x, 2 * y, 2) < ClassifyTiles::kDaylightBlue
            ? failures <= ClassifyTiles::kMostDarkFailures && evidence != 0
            : failures <= ClassifyTiles::kMostFailures && evidence >= ClassifyTiles::kLeastWeight;
    if (is_measured) return SkyTiles::kMeasured;
    return colour.at(2 * x, 2 * y, 2) < ClassifyTiles::kDaylightBlue ? SkyTiles::kDim
                                                                     : SkyTiles::kDaylight;
  });
  for (Bench& on : benches()) {
    const SkyTiles tiles{on.blank<uint8_t>(kTiles), {}, on.blank<uint8_t>(kTiles)};
    on.launch(ClassifyTiles{tiles, on.plane(colour), on.plane(agreement), on.plane(weight)},
              kTiles);
    EXPECT_TRUE(on.holds(tiles.kind, expected));
  }
}

TEST(StereoSky, ItSpreadsFromTheTopDownAndSidewaysThroughOpenTiles) {
  constexpr Size kTiles{40, 12};
  constexpr Size kPixels{317, 91};
  const auto kind = computed<uint8_t>(kTiles, 1, [](int x, int y, int) {
    const int draw = static_cast<int>(random_bits(17, 0, x, y) % 16);
    return x == 6 || y == 2 || draw < (y - 2) / 2 ? SkyTiles::kUneven
           : draw >= 14                           ? SkyTiles::kMeasured
           : x % 7 == 0                           ? SkyTiles::kDim
                                                  : SkyTiles::kDaylight;
  });
  const auto is_open = [&](int x, int y) {
    const auto is_measured = [&](Position at) {
      return kind.clamped(x + at.x - 1, y + at.y - 1) == SkyTiles::kMeasured;
    };
    return x < kTiles.width && kind.at(x, y) != SkyTiles::kUneven &&
           std::ranges::count_if(positions({3, 3}), is_measured) <= FloodSky::kMostMeasured;
  };
  Pixels<uint8_t> sky(kTiles.width, kTiles.height);
  for (int sweep = 0; sweep < kTiles.width; ++sweep) {
    for (const auto [x, y] : positions(kTiles)) {
      int seeds = 0;
      for (int at = x; is_open(at, y); ++at)
        seeds += y == 0 || kind.at(at, y) == SkyTiles::kDaylight ? 1 : 0;
      const bool is_seed = y < 6 && seeds >= FloodSky::kLeastTopRun * (y == 0 ? 1 : 2);
      if (is_open(x, y) &&
          (is_seed || sky.clamped(x - 1, y) + sky.clamped(x + 1, y) + sky.clamped(x, y - 1) > 0))
        sky.at(x, y) = 1;
    }
  }
  ASSERT_GT(std::ranges::count(sky.values, 1), 60);
  for (Bench& on : benches()) {
    const SkyTiles tiles{on.plane(kind), on.blank<uint8_t>(kTiles),
                         on.plane(Pixels<uint8_t>(kTiles.width, kTiles.height))};
    const ClearSky clear{tiles, on.plane(Pixels<int16_t>(kPixels.width, kPixels.height))};
    on.launch(FloodSky{tiles});
    on.launch(clear, kTiles);
    EXPECT_TRUE(on.holds(clear.sixteenths, computed<int16_t>(kPixels, 1, [&](int x, int y, int) {
                           return sky.at(x / 8, y / 8) * FoundDisparities::kNone;
                         })));
  }
}

TEST(StereoConfidence, TheCuesMeasureTheCrossCheckBendsDipsAndNearness) {
  constexpr Size kTall{83, 50};
  auto sixteenths = uniform<int16_t>(kTall, 1, 1100, 1180, 18);
  sixteenths.at(40, 5) = FoundDisparities::kNone;
  const auto agreement = random_agreement(kTall);
  const auto expected = computed<uint8_t>(kTall, Regression::kCues, [&](int x, int y, int cue) {
    const auto rise = [&](int dx, int dy) {
      return sixteenths.clamped(x + dx, y + dy) - sixteenths.at(x, y);
    };
    const auto dip = [&](int dx, int dy) {
      const bool fits = x >= dx && y >= dy && x + dx < kTall.width && y + dy < kTall.height;
      return fits ? rise(dx, dy) + rise(-dx, -dy) : 0;
    };
    const std::array cues{
        agreement.at(x, y) == Agreement::kPasses ? 0 : 255,
        3 * (abs(dip(1, 0)) + abs(dip(0, 1))),
        4 * (dip(32, 0) - 8),
        4 * (dip(0, 6) - 8),
        4 * (std::min(dip(0, 16), rise(0, -16)) - 8),
        agreement.at(x, y) == Agreement::kPasses ? (sixteenths.at(x, y) - 1120) / 8 : 0};
    return std::clamp(cues.at(cue), 0, 255);
  });
  for (Bench& on : benches()) {
    const FindErrorCues find{{on.plane(sixteenths), 0, on.plane(agreement)},
                             on.blank<uint8_t>(kTall, 1 + Regression::kCues)};
    on.launch(find, kTall);
    EXPECT_TRUE(on.holds(find.planes.layer(1), expected));
    EXPECT_TRUE(on.holds(find.planes, computed<uint8_t>(kTall, 1, [&](int x, int y, int) {
                           return sixteenths.at(x, y) == FoundDisparities::kNone ? 0 : 255;
                         })));
  }
}

}  // namespace
}  // namespace cellular::testing
