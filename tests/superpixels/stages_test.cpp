// The method's kernels, each against its definition.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "superpixels/boundaries.h"
#include "superpixels/clusters.h"
#include "superpixels/merging.h"
#include "superpixels/regions.h"
#include "support/bench.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{70, 23};
constexpr Scale kScale{8};

template <class To, class From>
Pixels<To> converted(const Pixels<From>& from) {
  Pixels<To> to(from.width, from.height);
  std::copy(from.values.begin(), from.values.end(), to.values.begin());
  return to;
}

// Three values in five are the same, which is where pieces are most tangled. Some are kNoLabel.
Pixels<int16_t> tangle(Size size, uint32_t seed) {
  Pixels<int16_t> labels = converted<int16_t>(noise<uint8_t>(size, 1, seed));
  for (int16_t& label : labels.values)
    label = static_cast<int16_t>(label < 10 ? kNoLabel : label / 164);
  return labels;
}

std::vector<Centre> random_centres(int count) {
  std::mt19937 random(1);
  std::vector<Centre> centres(count);
  for (Centre& centre : centres) {
    const auto draw = [&](int limit) { return static_cast<float>(random() % limit); };
    Moments sums{1, 1, draw(kSize.width), draw(kSize.height)};
    for (int c = 0; c < kChannels; ++c) {
      sums.colour[c] = draw(256);
      sums.squares[c] = sums.colour[c] * sums.colour[c] + draw(4000);
    }
    centre = fit_centre(sums, 1, {kScale, 2 + draw(9), 1, 0.5F, 9});
  }
  return centres;
}

int cost_by_definition(const Centre& centre, const Pixels<uint8_t>& colour, int x, int y) {
  const auto term = [](int difference, int gain, int clip) {
    const int distance = std::min(std::abs((difference * gain + 0x4000) >> 15), clip);
    return distance * distance;
  };
  int cost = centre.bias + term(kScale.middle_of(x) - centre.x, centre.space_gain, kSpaceClip) +
             term(kScale.middle_of(y) - centre.y, centre.space_gain, kSpaceClip);
  for (int c = 0; c < kChannels; ++c) {
    cost += term((colour.at(x, y, c) << kColourBits) - centre.colour[c], centre.colour_gain[c],
                 kColourClip);
  }
  return std::min(cost, INT16_MAX);
}

FindPieces find_pieces(Workspace& workspace, const Pixels<int16_t>& winners,
                       const Pixels<uint8_t>& colour) {
  const Pixels<uint16_t> weights(winners.width, winners.height, 1, 256);
  const FindPieces find =
      FindPieces::make(workspace, {upload(workspace, colour), upload(workspace, weights)},
                       upload(workspace, winners));
  workspace.executor().launch(find, {});
  return find;
}

TEST(SuperpixelStages, EachPixelGoesToTheCheapestCentreWhoseWindowHoldsIt) {
  const Pixels<uint8_t> colour = noise<uint8_t>(kSize, kChannels, 1);
  std::vector<Centre> centres = random_centres(24);
  centres.push_back(centres[3]);  // It ties everywhere.
  std::vector<Point> neurons;
  Pixels<int16_t> expected(kSize.width, kSize.height, 1, kNoLabel);
  Pixels<int> least(kSize.width, kSize.height, 1, INT16_MAX);
  for (const Centre& centre : centres) {
    const Point pixel{centre.x >> kScale.bits, centre.y >> kScale.bits};
    for (int y = 0; y < kSize.height; ++y) {
      const int top = y - y % AssignPixels::kRows;
      if (std::abs(clamp(pixel.y, top, top + AssignPixels::kRows - 1) - pixel.y) > centre.window)
        continue;
      for (int x = 0; x < kSize.width; ++x) {
        const int cost = cost_by_definition(centre, colour, x, y);
        if (std::abs(x - pixel.x) > centre.window || cost >= least.at(x, y)) continue;
        least.at(x, y) = cost;
        expected.at(x, y) = static_cast<int16_t>(neurons.size());
      }
    }
    neurons.push_back({pixel.x << kPointBits, pixel.y << kPointBits});
  }

  for (const auto& [name, executor] : every_lane_layer()) {
    Workspace workspace(*executor);
    const auto count = static_cast<int>(neurons.size());
    const auto cells = BufferedCells::make(
        workspace, {}, {kSize.width << kPointBits, kSize.height << kPointBits}, count);
    const auto winners = workspace.plane<int16_t>(kSize.width, kSize.height);
    executor->launch(RefreshCells{upload(workspace, neurons), count, cells}, {});
    executor->launch(AssignPixels{upload(workspace, colour),
                                  cells,
                                  upload(workspace, centres),
                                  {kScale, 1, 1, 1, 9},
                                  winners},
                     {kSize.width, ceil_div(kSize.height, AssignPixels::kRows)});
    EXPECT_TRUE(download(*executor, winners) == expected) << name;
  }
}

TEST(SuperpixelStages, TheRegionGraphIsThatOfAFloodFill) {
  for (const Size size : {Size{1, 1}, Size{1, 40}, Size{33, 1}, Size{16, 9}, kSize}) {
    const Pixels<int16_t> winners = tangle(size, 3);
    const Labels pieces = flood_fill(converted<int32_t>(winners));
    std::vector<float> areas(*std::max_element(pieces.values.begin(), pieces.values.end()) + 1);
    std::set<std::pair<int, int>> touching;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        ++areas[pieces.at(x, y)];
        for (const int other : {pieces.clamped(x + 1, y), pieces.clamped(x, y + 1)}) {
          if (other != pieces.at(x, y)) touching.insert(std::minmax(other, pieces.at(x, y)));
        }
      }
    }

    for (const auto& [name, executor] : every_lane_layer()) {
      SCOPED_TRACE(text(name, " at ", size));
      Workspace workspace(*executor);
      const FindPieces found = find_pieces(workspace, winners, noise<uint8_t>(size, kChannels, 1));
      const GraphSize graph = download(*executor, found.size, 1)[0];
      EXPECT_TRUE(download(*executor, found.pieces) == pieces);
      std::vector<float> found_areas;
      for (const PixelTally& tally : download(*executor, found.tallies, graph.pieces))
        found_areas.push_back(tally.moments().area);
      EXPECT_EQ(found_areas, areas);
      std::set<std::pair<int, int>> listed;
      for (const Contact& contact : download(*executor, found.contacts, graph.contacts))
        listed.insert(std::minmax(contact.first, contact.second));
      EXPECT_EQ(listed, touching);
    }
  }
}

TEST(SuperpixelStages, MergingJoinsTheMostAlikeAndASpeckIsNoBridge) {
  // The speck, 2, is between its neighbours in colour, but nearer to the second.
  const std::vector<int16_t> row{0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4};
  const std::vector<uint8_t> tones{10, 100, 125, 140, 250};
  Pixels<int16_t> winners(static_cast<int>(row.size()), 1);
  winners.values = row;
  Pixels<uint8_t> colour(winners.width, 1, kChannels);
  for (int x = 0; x < winners.width; ++x) colour.at(x, 0) = tones[row[x]];

  for (Bench& on : benches()) {
    const auto merged_to = [&](int count) {
      const auto merging =
          MergePieces::make(on.workspace, find_pieces(on.workspace, winners, colour), count, {});
      on.launch(merging);
      return on.executor->download(merging.result.label_of_piece, tones.size());
    };
    EXPECT_EQ(merged_to(4), std::vector({0, 1, 2, 2, 3})) << on.name;
    EXPECT_EQ(merged_to(3), std::vector({0, 1, 1, 1, 2})) << on.name;
  }
}

// There are more pieces than a GPU's team has threads, and a flat picture is all ties.
TEST(SuperpixelStages, MergingLeavesConnectedRegionsWithTheirPixelsSumsAndCentres) {
  constexpr Size kLarge{90, 50};
  constexpr int kCount = 37;
  const Pixels<int16_t> winners = uniform<int16_t>(kLarge, 1, 0, 3, 7);
  for (const int brightest : {0, 255}) {
    const auto colour = uniform<uint8_t>(kLarge, kChannels, 0, brightest, 8);
    std::set<std::vector<int32_t>> results;
    for (Bench& on : benches()) {
      SCOPED_TRACE(on.name);
      const FindPieces graph = find_pieces(on.workspace, winners, colour);
      const auto merging = MergePieces::make(on.workspace, graph, kCount, {.space_cost = 400});
      on.launch(merging);
      const FitRegions fit{
          merging.result, on.workspace.array<Centre>(kCount), {kScale, 9, 1, 1, 9}};
      on.launch(fit, {kCount, 1});
      const int pieces = on.executor->download(graph.size).pieces;
      ASSERT_GT(pieces, 2 * MergePieces::Scratch::kMostShares);
      const std::vector<int32_t> label_of =
          on.executor->download(merging.result.label_of_piece, pieces);
      Labels labels = download(*on.executor, graph.pieces);
      for (int32_t& label : labels.values) label = label_of[label];
      EXPECT_EQ(std::ranges::max(flood_fill(labels).values), kCount - 1);
      results.insert(labels.values);

      std::vector<std::array<float, 3>> sums(kCount);
      for (const auto [x, y] : positions(kLarge)) {
        auto& [area, across, green] = sums.at(labels.at(x, y));
        ++area;
        across += static_cast<float>(x);
        green += colour.at(x, y, 1);
      }
      for (int i = 0; i < kCount; ++i) {
        const Moments region = on.executor->download(merging.result.regions + i);
        EXPECT_EQ((std::array{region.area, region.x, region.colour[1]}), sums[i]);
        EXPECT_NEAR(on.executor->download(fit.centres + i).colour[1],
                    sums[i][2] / sums[i][0] * (1 << kColourBits), 1.1);
      }
    }
    EXPECT_EQ(results.size(), 1U);
  }
}

// What label `label` would cost at a pixel, with the others as they are.
int energy_at(const Labels& labels, int x, int y, int label, int data_cost, int smoothness) {
  int energy = data_cost;
  for (int j = max(y - 1, 0); j <= min(y + 1, labels.height - 1); ++j) {
    for (int i = max(x - 1, 0); i <= min(x + 1, labels.width - 1); ++i) {
      if ((i != x || j != y) && labels.at(i, j) != label) energy += smoothness;
    }
  }
  return energy;
}

// The labels after the rows of one parity have moved. `energy` takes x, y and a label.
template <class F>
Labels moved_by_definition(const Labels& before, int parity, const F& energy) {
  const auto label_at = [&](int x, int y) {
    const bool is_inside = x >= 0 && x < before.width && y >= 0 && y < before.height;
    return is_inside ? before.at(x, y) : int{kNoLabel};
  };
  const auto proposal = [&](int x, int y) -> int {
    constexpr Position kRing[]{{0, -1}, {1, -1}, {1, 0},  {1, 1},
                               {0, 1},  {-1, 1}, {-1, 0}, {-1, -1}};
    const auto ring = [&](int i) { return label_at(x + kRing[i % 8].x, y + kRing[i % 8].y); };
    const int own = label_at(x, y);
    std::set<int> rivals;
    int groups = 0;  // Of the four nearest neighbours that have its label, joined round the ring.
    for (int i = 0; i < 8; i += 2) {
      if (ring(i) != own && ring(i) != kNoLabel) rivals.insert(ring(i));
      if (ring(i) == own && (ring(i + 1) != own || ring(i + 2) != own)) ++groups;
    }
    if (own == kNoLabel || rivals.empty() || groups != 1) return kNoLabel;
    return energy(x, y, *rivals.begin()) < energy(x, y, own) ? *rivals.begin() : kNoLabel;
  };
  Labels after = before;
  for (const auto [x, y] : positions({before.width, before.height})) {
    const int rival = proposal(x, y);
    if (y % 2 != parity || rival == kNoLabel) continue;
    const bool is_alone = proposal(x - 1, y) == kNoLabel && proposal(x + 1, y) == kNoLabel;
    const bool lies_between =
        std::set{label_at(x, y - 1), label_at(x, y + 1)} == std::set{before.at(x, y), rival};
    if (is_alone || lies_between) after.at(x, y) = rival;
  }
  return after;
}

TEST(SuperpixelStages, EachSafeMoveThatPaysIsMadeAndNoneSplitsOrRemovesARegion) {
  const Pixels<uint8_t> colour = noise<uint8_t>(kSize, kChannels, 4);
  const Labels start = flood_fill(converted<int32_t>(tangle(kSize, 5)));
  const int count = *std::max_element(start.values.begin(), start.values.end()) + 1;
  const std::vector<Centre> centres = random_centres(count);
  constexpr int16_t kSmoothness = 300;

  const auto executor = host_executor();
  Workspace workspace(*executor);
  const auto labels = workspace.plane<int16_t>(kSize.width, kSize.height);
  executor->fill(labels.data - 1, kNoLabel, labels.pitch * kSize.height * sizeof(int16_t));
  for (int y = 0; y < kSize.height; ++y) std::copy_n(&start.at(0, y), kSize.width, labels.row(y));
  const auto moves = workspace.plane<int16_t>(kSize.width, kSize.height);
  ProposeMoves propose{upload(workspace, colour),
                       labels,
                       upload(workspace, std::vector<int16_t>(2 * kSlack, kNoLabel)) + kSlack,
                       upload(workspace, centres),
                       kScale,
                       true,
                       kSmoothness,
                       0,
                       moves,
                       upload(workspace, converted<int16_t>(start))};

  int moved = 0;
  for (int half = 0; half < 8; ++half) {
    const Labels before = converted<int32_t>(download(*executor, labels));
    propose.parity = half % 2;
    propose.change_penalty = half < 4 ? 0 : 900;
    const int rows = (kSize.height + 1 - propose.parity) / 2;
    executor->launch(propose, {kSize.width + 1, rows});
    executor->launch(MakeMoves{moves, propose.parity, labels}, {kSize.width, rows});
    const Labels after = converted<int32_t>(download(*executor, labels));
    ASSERT_TRUE(is_partition(after, count));
    const auto energy = [&](int x, int y, int label) {
      const int data_cost = cost_by_definition(centres[label], colour, x, y) +
                            (label == start.at(x, y) ? 0 : propose.change_penalty);
      return energy_at(before, x, y, label, data_cost, kSmoothness);
    };
    ASSERT_TRUE(after == moved_by_definition(before, propose.parity, energy)) << half;
    for (const auto [x, y] : positions(kSize)) moved += after.at(x, y) != before.at(x, y) ? 1 : 0;
  }
  EXPECT_GT(moved, kSize.width * kSize.height / 10);
}

}  // namespace
}  // namespace cellular::testing
