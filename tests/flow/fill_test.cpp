// What untrusted pixels are given.
#include <map>

#include "flow/patches.h"
#include "flow/surfaces.h"

namespace cellular::testing::patches {
namespace {

using FlowFill = FlowMatching;

TEST_F(FlowFill, SourcesComeFromFourScansOfAGeodesicDistance) {
  const auto failed =
      computed<int32_t>(kSize, 1, [](int x, int y, int) { return (x / 9 + y / 7) % 3 != 0; });
  const auto costs = uniform<int32_t>(kNodes, 1, 0, 9, 1);
  auto distances = computed<int32_t>(kSize, 1, [&](int x, int y, int) {
    int around = 0;
    for (const auto [i, j] : positions({3, 3})) around += failed.clamped(x + i - 1, y + j - 1);
    return failed.at(x, y) != 0 || costs.at(x / kSpacing, y / kSpacing) >= 8 ? 1 << 28
                                                                             : 700 * around;
  });
  auto sources = computed<int32_t>(kSize, 1, [](int x, int y, int) { return x + 65536 * y; });
  for (const auto [dx, dy] : {Position{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    std::vector<Position> order = positions(kSize);
    if (dx + dy < 0) std::ranges::reverse(order);
    for (const auto [x, y] : order) {
      const int source = sources.clamped(x - dx, y - dy);
      const auto flow = [&](int c) { return field_.at(source % 65536, source / 65536, c); };
      const float weight =
          (std::abs(flow(0) - 2) + std::abs(flow(1) + 1)) * (88.F / (kSize.width + kSize.height)) +
          1;
      int step = 1;
      for (int c = 0; c < 4; ++c)
        step += abs(guides_.at(x, y, c) - guides_.clamped(x - dx, y - dy, c));
      const int length =
          distances.clamped(x - dx, y - dy) + static_cast<int>(static_cast<float>(step) * weight);
      if (length >= distances.at(x, y)) continue;
      distances.at(x, y) = length;
      sources.at(x, y) = source;
    }
  }
  for (Bench& on : benches()) {
    const Fill fill{frames_on(on), on.blank<float>(kSize, 2), on.blank<int32_t>(kSize),
                    on.blank<int32_t>(kSize), on.blank<float>(kSize)};
    on.launch(StartFill{fill, on.plane(field_), on.plane(failed), on.array<float>({2, -1}),
                        on.plane(costs), kSpacing, 8},
              kSize);
    on.launch(FillAlongRows{fill}, {kSize.height, 1});
    on.launch(FillAlongColumns{fill}, {kSize.width, 1});
    EXPECT_TRUE(on.holds(fill.distance, distances));
    EXPECT_TRUE(on.holds(fill.source, sources));
    EXPECT_TRUE(on.holds(fill.before, computed<float>(kSize, 2, [&](int x, int y, int c) {
                           return field_.at(x, y, c);
                         })));
  }
}

TEST_F(FlowFill, ASquareIsSampledAtItsMostTrustedPixel) {
  const auto distances = computed<int32_t>(kSize, 2, [](int x, int y, int way) {
    return x < 8 ? Fill::kUnreached : 700 * static_cast<int>(random_bits(2, way, x, y) % 9);
  });
  const auto expected = computed<double>(kNodes, 6, [&](int x, int y, int layer) -> double {
    std::multimap<int, Position> pixels;
    for (const auto [i, j] : positions({4, 4})) {
      const Position at{4 * x + (i + 2) % 4, 4 * y + (j + 2) % 4};
      pixels.emplace(distances.clamped(at.x, at.y, layer / 3), at);
    }
    const auto [least, at] = *pixels.begin();
    if (layer % 3 < 2) return field_.clamped(at.x, at.y, layer / 3 * 2 + layer % 3);
    return least == Fill::kUnreached ? 0 : 4000. / (4000 + least);
  });
  for (Bench& on : benches()) {
    const SampleSurfaces sample{{{}, on.plane(field_), on.plane(distances), {}, {}},
                                {on.blank<float>(kNodes, 6), {}}};
    on.launch(sample, kNodes, 2);
    EXPECT_TRUE(on.holds(sample.surfaces.samples, expected, 1e-6));
  }
}

TEST(FlowSurfaces, EachOfTwoAffineMotionsIsRecoveredAmidUntrustedNoise) {
  constexpr Size kGrid{41, 19};
  const auto term = [](int x, int y, int c, int i) {
    const std::array<double, 2> rises{x < 20 ? 0.06 : -0.04, c == 0 ? 0.03 : -0.05};
    return i > 0 ? rises.at(i - 1) : (x < 20 ? -9 : 12) + rises[0] * x + rises[1] * y;
  };
  const auto is_trusted = [](int x, int y) { return random_bits(3, 0, x, y) % 5 != 0; };
  const auto samples = computed<float>(kGrid, 3, [&](int x, int y, int c) {
    if (c == Surfaces::kTrust) return is_trusted(x, y) ? 1. : 0.;
    return term(x, y, c, 0) + (is_trusted(x, y) ? 0 : 0.3);
  });
  const auto expected = computed<double>(
      kGrid, 6, [&](int x, int y, int layer) { return term(x, y, layer / 3, layer % 3); });
  for (Bench& on : benches()) {
    const FitSurfaces fit{{on.plane(samples), on.blank<float>(kGrid, 6)}, {1, 2, 3}};
    on.launch(fit, kGrid);
    // The ridge levels a surface a little.
    EXPECT_TRUE(on.holds(fit.surfaces.motions, expected, 0.04));
  }
}

TEST_F(FlowFill, APixelTakesItsSourcesSurfaceUnlessThatIsItsOwnMotionOrMatchesFarWorse) {
  const auto motions = uniform<float>(kNodes, 12, -8, 8, 7, 0.25);
  const auto sources = computed<int32_t>(kSize, 2, [](int x, int y, int way) {
    return (x + way) % 4 == 0 ? place_of(x, y)
                              : place_of((x + 5) % kSize.width, (y + 9) % kSize.height);
  });
  for (const auto [x, y] : positions({kSize.width, 8})) set_flow(field_, x, y + 5, 0, {32, 16});
  Pixels<float> expected = field_;
  std::array<int, 2>
      counts{};  // Of the pixels that keep their own, and of those that are extended.
  for (const Position at : positions(kSize)) {
    for (const int way : {0, 1}) {
      const Position from{column_of(sources.at(at.x, at.y, way)),
                          row_of(sources.at(at.x, at.y, way))};
      const auto on_surface = [&](Position pixel, int c) {
        const auto term = [&](int i) {
          return motions.at(from.x / 4, from.y / 4, 6 * way + 3 * c + i);
        };
        const Position middle{from.x / 4 * 4 + 2, from.y / 4 * 4 + 2};
        return term(0) + (term(1) * (pixel.x - middle.x) + term(2) * (pixel.y - middle.y)) / 4.;
      };
      const auto miss = [&](int c) {
        return field_.at(from.x, from.y, 2 * way + c) - on_surface(from, c);
      };
      const bool extends = std::abs(miss(0)) + std::abs(miss(1)) < 3;
      const auto part = [&](int c) {
        return static_cast<int>(16 * (miss(c) + on_surface(extends ? at : from, c)));
      };
      const Label offer = Label::saturated(part(0), part(1));
      const Label own = label_in(field_, at.x, at.y, way);
      if (distance(own, offer) < (stays_in_frame(at, offer) ? 32 : 2)) continue;
      const int own_cost = 16 * cost(at, way, own, true);
      const bool is_defended = stays_in_frame(at, own) && stays_in_frame(at, offer) &&
                               own_cost < 12 * one_pixel_cost(at, way, true) &&
                               own_cost < 9 * cost(at, way, offer, true);
      counts = {counts[0] + (is_defended ? 1 : 0), counts[1] + (extends ? 1 : 0)};
      if (!is_defended) set_flow(expected, at.x, at.y, way, offer);
    }
  }
  ASSERT_GT(std::ranges::min(counts), 50);
  for (Bench& on : benches()) {
    const AcceptFill accept{{frames_on(on), on.plane(field_), {}, on.plane(sources), {}},
                            {{}, on.plane(motions)},
                            on.plane(field_)};
    on.launch(accept, {ceil_div(kSize.width, AcceptFill::kRun), kSize.height}, 2);
    EXPECT_TRUE(on.holds(accept.field, expected));
  }
}

}  // namespace
}  // namespace cellular::testing::patches
