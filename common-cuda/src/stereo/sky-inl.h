#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/delivery.h"
#include "stereo/finishing.h"
#include "stereo/sky.h"

namespace cellular::LANE_LAYER {

LANE_FN int kind_of_tile(const ClassifyTiles& k, Item tile) {
  constexpr int kSide = SkyTiles::kSide;
  static_assert(kSide == 2 << SkyTiles::kColourLevel);
  for (int channel = 0; channel < 3; ++channel) {
    int darkest = 255;
    int brightest = 0;
    LANE_UNROLL for (int i = 0; i < 9; ++i) {
      const int level =
          get(k.colour.layer(channel).clamped_row(2 * tile.y + i / 3 - 1) + 2 * tile.x + i % 3 - 1);
      darkest = min(darkest, level);
      brightest = max(brightest, level);
    }
    if (brightest - darkest > ClassifyTiles::kEvenLevels) return SkyTiles::kUneven;
  }
  const int left = tile.x * kSide;
  Vec<int16_t, kSide> failures = 0;
  Vec<int16_t, kSide> weight = 0;
  for (int y = tile.y * kSide; y < min((tile.y + 1) * kSide, k.weight.height); ++y) {
    failures -= all_bits<int16_t>(convert<int16_t>(load<kSide>(k.agreement.row(y) + left)) ==
                                  Agreement::kFails);
    weight += load<kSide>(k.weight.row(y) + left) - MeasureFractions::kLeastWeight;
  }
  const auto inside = lanes_between<int16_t, kSide>(0, k.weight.width - left);
  const int blue = get(k.colour.layer(2).row(2 * tile.y) + 2 * tile.x);
  const int failed = sum(keep(inside, failures));
  const int evidence = sum(keep(inside, weight));
  const bool is_measured =
      blue < ClassifyTiles::kDaylightBlue
          ? failed <= ClassifyTiles::kMostDarkFailures && evidence != 0
          : failed <= ClassifyTiles::kMostFailures && evidence >= ClassifyTiles::kLeastWeight;
  if (is_measured) return SkyTiles::kMeasured;
  return blue < ClassifyTiles::kDaylightBlue ? SkyTiles::kDim : SkyTiles::kDaylight;
}

LANE_FN void run(const ClassifyTiles& k, Item tile) {
  put(tile.in(k.tiles.kind), kind_of_tile(k, tile));
  put(tile.in(k.tiles.is_sky), 0);
}
CELLULAR_KERNEL(ClassifyTiles);

LANE_FN void run(const FloodSky& k, Team team, FloodSky::Scratch& scratch) {
  const Plane<const uint8_t> kind = k.tiles.kind;
  // A row is marked as open first. The first tile of each run then looks after all of it.
  const Plane<uint8_t> open = k.tiles.is_open;
  team.items(1, [&](int /*only*/) { put(&scratch.runs, 0); });
  for (int y = 0, runs = -1; y < kind.height && (2 * y < kind.height || get(&scratch.runs) > runs);
       ++y) {
    const int long_run = y == 0                ? FloodSky::kLeastTopRun
                         : 2 * y < kind.height ? max(2 * FloodSky::kLeastTopRun, kind.width / 4)
                                               : INT32_MAX;
    runs = get(&scratch.runs);
    team.items(kind.width, [&](int x) {
      int measured = 0;
      LANE_UNROLL for (int i = 0; i < 9; ++i) {
        const int other =
            get(kind.clamped_row(y + i / 3 - 1) + clamp(x + i % 3 - 1, 0, kind.width - 1));
        measured += other == SkyTiles::kMeasured ? 1 : 0;
      }
      put(open.row(y) + x,
          get(kind.row(y) + x) != SkyTiles::kUneven && measured <= FloodSky::kMostMeasured);
    });
    team.items(kind.width, [&](int first) {
      if (first > 0 && get(open.row(y) + first - 1) != 0) return;
      int end = first;
      int seeds = 0;
      bool is_sky = false;
      for (; end < kind.width && get(open.row(y) + end) != 0; ++end) {
        seeds += y == 0 || get(kind.row(y) + end) == SkyTiles::kDaylight ? 1 : 0;
        is_sky |= seeds >= long_run || (y > 0 && get(k.tiles.is_sky.row(y - 1) + end) != 0);
      }
      if (!is_sky) return;
      for (int x = first; x < end; ++x) put(k.tiles.is_sky.row(y) + x, 1);
      team_add(&scratch.runs, 1);
    });
  }
}
CELLULAR_KERNEL(FloodSky);

LANE_FN void run(const ClearSky& k, Item tile) {
  constexpr int kSide = SkyTiles::kSide;
  if (get(tile.in(k.tiles.is_sky)) == 0) return;
  for (int y = tile.y * kSide; y < min((tile.y + 1) * kSide, k.sixteenths.height); ++y) {
    store(k.sixteenths.row(y) + tile.x * kSide, Vec<int16_t, kSide>(FoundDisparities::kNone),
          min(k.sixteenths.width - tile.x * kSide, kSide));
  }
}
CELLULAR_KERNEL(ClearSky);

}  // namespace cellular::LANE_LAYER
