// The kernels that even out two views' exposures, against their definitions.
#include <algorithm>
#include <array>
#include <numeric>

#include "stereo/features.h"
#include "support/bench.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{45, 30};
constexpr int kSide = Probe::kSide;
constexpr int kProbes = Probe::kAcross * Probe::kDown;
constexpr int kRight = StereoFeatures::kColourLayers;  // The right view's first layer.
constexpr int kGrey = StereoFeatures::kGrey;

int match_of(const Pixels<uint8_t>& colour, int left, int top, int percent) {
  // The sign of the difference around a pixel of a patch: down and across in turn.
  const auto sign = [&](int layer, int first, Position at) {
    const int dx = (at.x + at.y) % 2;
    return std::clamp(colour.clamped(first + at.x + dx, top + at.y + 1 - dx, layer) -
                          colour.clamped(first + at.x - dx, top + at.y - 1 + dx, layer),
                      -1, 1);
  };
  const std::vector<Position> patch = positions({kSide, kSide});
  const auto score = [&](int layer, int column) {
    int total = 0;
    for (const Position at : patch) total += sign(kGrey, left, at) * sign(layer, column, at);
    return total;
  };
  std::pair<int, int> best{};
  for (int column = 0; column + kSide <= colour.width; ++column)
    best = std::max(best, {score(kRight + kGrey, column), column});
  const int pairs = score(kGrey, left);
  return pairs >= 16 && 100 * best.first >= percent * pairs ? best.second : Probe::kNoMatch;
}

TEST(StereoExposure, AProbeMatchesTheLastPatchOfItsRowWhoseSignsAgreeBestIfEnoughDo) {
  // The texture repeats, and fades out to the left. The right view is darker, and noisy below.
  const auto texture = uniform<int>({16, kSize.height}, 1, 0, 199, 1);
  const auto grain = uniform<int>(kSize, 1, 0, 80, 2);
  const auto colour = computed<uint8_t>(kSize, 2 * kRight, [&](int x, int y, int layer) {
    if (layer == kGrey) return x < 9 ? 0 : texture.at(x % 16, y);
    return x < 6 ? 0 : texture.at((x + 3) % 16, y) / 2 + grain.at(x, y) * y / kSize.height;
  });
  std::vector<std::array<int, 4>> expected;
  for (const auto [i, j] : positions({Probe::kAcross, Probe::kDown})) {
    const int x = (kSize.width - kSide) * i / (Probe::kAcross - 1);
    const int y = (kSize.height - kSide) * j / (Probe::kDown - 1);
    expected.push_back({x, y, match_of(colour, x, y, 70), match_of(colour, x, y, 45)});
  }
  for (Bench& on : benches()) {
    const MatchProbes kernel{{on.plane(colour), {}, {}}, on.workspace.array<Probe>(kProbes)};
    on.launch(kernel, {Probe::kAcross, Probe::kDown});
    std::vector<std::array<int, 4>> found;
    for (const auto [x, y, match, guess] : on.executor->download(kernel.probes, kProbes))
      found.push_back({x, y, match, guess});
    EXPECT_EQ(found, expected) << on.name;
  }
}

// What levels 0, 16, ... 256 of a layer become.
std::vector<int> knots_of(const Pixels<uint8_t>& colour, const std::vector<Probe>& probes,
                          int layer) {
  const auto sorted_tones = [&](int of) {
    std::vector<int> tones;
    for (const Probe& probe : probes) {
      if (probe.match == Probe::kNoMatch) continue;
      for (const auto [i, j] : positions({kSide, kSide}))
        tones.push_back(colour.at((of < kRight ? probe.x : probe.match) + i, probe.y + j, of));
    }
    std::ranges::sort(tones);
    return tones;
  };
  const std::vector<int> own = sorted_tones(layer);
  const std::vector<int> other = sorted_tones((layer + kRight) % (2 * kRight));
  const auto samples = static_cast<int>(own.size());
  int change = 0;
  for (int i = 0; i < samples; ++i) change += abs(own[i] - other[i]);
  const int light = std::accumulate(own.begin(), own.end(), 1);
  const int other_light = std::accumulate(other.begin(), other.end(), 1);
  const bool changes = light < other_light && change > 5 * samples && samples >= 12 * kSide * kSide;

  const auto below = [](const std::vector<int>& tones, int level) {
    return static_cast<double>(std::ranges::lower_bound(tones, level) - tones.begin());
  };
  std::vector<int> knots;
  for (int knot = 0; knot <= 256; knot += 16) {
    const int level = std::min(knot, 255);
    const double rank = (below(own, level) + below(own, level + 1)) / 2;
    std::vector<int> of_that_rank;
    for (int i = 0; i < 256; ++i) {
      if (below(other, i) <= rank && rank <= below(other, i + 1)) of_that_rank.push_back(i);
    }
    const int by_gain = level * other_light / light;
    knots.push_back(changes ? std::clamp(by_gain, of_that_rank.front(), of_that_rank.back())
                            : knot);
  }
  return knots;
}

TEST(StereoExposure, TheDarkerViewsTonesBecomeThoseOfTheSameRankInTheOthersMatchedPatches) {
  const auto random = uniform<int>(kSize, 2 * kRight, 40, 200, 3);
  // Red is darker on the left, green on the right, and blue hardly differs.
  const auto colour = computed<uint8_t>(kSize, 2 * kRight, [&](int x, int y, int layer) {
    const int tone = random.at(x, y, layer);
    return layer == 0 ? tone / 2 : layer == kRight + 1 ? tone * tone / 255 : tone - layer / 2;
  });
  for (const int matches : {11, 12, 40}) {
    std::vector<Probe> probes(kProbes, {0, 0, Probe::kNoMatch});
    for (int i = 0; i < matches; ++i) probes[4 * i] = {i * 7 % 37, i * 5 % 22, i * 11 % 37};
    Pixels<uint8_t> expected = colour;
    for (const int layer : {0, 1, 2, kRight, kRight + 1, kRight + 2}) {
      const std::vector<int> knots = knots_of(colour, probes, layer);
      for (const auto [x, y] : positions(kSize)) {
        const auto [i, part] = std::div(colour.at(x, y, layer), 16);
        expected.at(x, y, layer) = knots[i] + std::lround((knots[i + 1] - knots[i]) * part / 16.);
      }
    }
    ASSERT_EQ(expected == colour, matches < 12);
    for (const auto [x, y] : positions(kSize)) {
      for (int red = 0; red <= kRight && matches >= 12; red += kRight) {
        uint8_t* const rgb = &expected.at(x, y, red);
        rgb[kGrey] = ((rgb[0] + rgb[2] + 1) / 2 + rgb[1] + 1) / 2;
      }
    }
    for (Bench& on : benches()) {
      const StereoFeatures features{on.plane(colour), {}, {}};
      auto* const curves = on.workspace.array<ToneCurve>(6);
      on.launch(FitToneCurves{features, on.array(probes), curves}, {3, 1});
      on.launch(ApplyToneCurves{features, curves}, kSize, 2);
      EXPECT_TRUE(on.holds(features.colour, expected)) << matches;
    }
  }
}

}  // namespace
}  // namespace cellular::testing
