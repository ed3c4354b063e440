#pragma once

#include "stack/measuring/kernels.h"
#include "stack/windows-inl.h"

namespace cellular::LANE_LAYER {

template <class T>
LANE_FN void run(const ProbeLevels<T>& k, Item at) {
  const int x = middle_of_part(at.x, k.columns, k.from.width);
  const int y = middle_of_part(at.y, k.rows, k.from.height);
  Array<uint32_t, 9> keys;
  LANE_UNROLL for (int i = 0; i < 9; ++i) {
    const T value =
        get(k.from.clamped_row(y + i / 3 - 1) + clamp(x + i % 3 - 1, 0, k.from.width - 1));
    KeyOf<T> bits = 0;
    memcpy(&bits, &value, sizeof bits);
    keys[i] = std::is_same_v<T, float> ? key_of_float_bits(bits) : bits;
  }
  LevelProbe* const probe = k.probes + at.y * k.columns + at.x;
  put(&probe->median, median_of_nine(keys));
  put(&probe->left, keys[3]);
  put(&probe->centre, keys[4]);
  put(&probe->right, keys[5]);
}
CELLULAR_KERNEL(ProbeLevels<uint16_t>);
CELLULAR_KERNEL(ProbeLevels<float>);

template <class T>
LANE_FN void run(const FindEnds<T>& k, Team team, typename FindEnds<T>::Scratch& scratch) {
  using Keys = Vec<KeyOf<T>>;
  const int top = team.x * FindEnds<T>::kRows;
  const int rows = min(FindEnds<T>::kRows, k.from.height - top);
  team.warps(rows, [&](int row) {
    const Keys most = ~0U;
    Array<Keys, 4> least{most, most, most, most};
    for (int x = 0; x < k.from.width; x += kLanes) {
      const Keys keys = keys_of(load_replicated(k.from.row(top + row), x, k.from.width));
      const auto is_within = (keys >= k.low) & (keys <= k.high);
      least[0] = min(least[0], keys);
      least[1] = min(least[1], ~keys);
      least[2] = min(least[2], select(is_within, keys, most));
      least[3] = min(least[3], select(is_within, ~keys, most));
    }
    // A 16-bit key that is inverted still lacks its upper bits.
    constexpr auto kUpperBits = static_cast<uint32_t>(~kHighest<KeyOf<T>>);
    LANE_UNROLL for (int i = 0; i < 4; ++i) {
      put(&scratch.of_row[row][i], lowest(least[i]) | (i % 2 == 0 ? 0 : kUpperBits));
    }
  });
  team.items(4, [&](int i) {
    uint32_t least = ~0U;
    for (int row = 0; row < rows; ++row) least = min(least, get(&scratch.of_row[row][i]));
    KeyEnds& ends = k.ends[i / 2];
    atomic_min(i % 2 == 0 ? &ends.lowest : &ends.inverted_highest, least);
  });
}
CELLULAR_KERNEL(FindEnds<uint16_t>);
CELLULAR_KERNEL(FindEnds<float>);

template <class T, int N>
LANE_FN Vec<int32_t, N> mapped(const LevelMap& map, Vec<T, N> values) {
  const auto keys = clamp(keys_of(values), map.black, map.white);
  const Vec<float, N> exact = (convert<float>(values_of<T>(keys)) - map.offset) * map.factor;
  const Vec<int32_t, N> between = convert<int32_t>(clamp(exact + 0.5F, 1, map.top - 1));
  const Vec<uint32_t, N> wide = convert<uint32_t>(keys);
  return select(wide == map.white, Vec<int32_t, N>(map.top), keep(wide != map.black, between));
}

template <class T>
LANE_FN void run(const MapLevels<T>& k, Strip<uint16_t> at) {
  at.store(k.to, convert<uint16_t>(mapped(k.map, at.load_exact(k.from))));
}
CELLULAR_KERNEL(MapLevels<uint16_t>);
CELLULAR_KERNEL(MapLevels<float>);

template <class T>
LANE_FN void run(const CopyPatches<T>& k, Strip<uint16_t> at) {
  const auto start = [](int index, int parts, int side) {
    return max(middle_of_part(index, parts, side) - kPatchSide / 2, 0) - kPatchMargin;
  };
  const int left = start(at.layer % k.columns, k.columns, k.from.width);
  const int top = start(at.layer / k.columns, k.rows, k.from.height);
  const auto values = load_replicated<Strip<uint16_t>::kWidth>(k.from.clamped_row(top + at.y),
                                                               left + at.x, k.from.width);
  // Into the slack, since a whole store is faster than a part.
  uint8_t* const to = k.to.layer(at.layer).row(at.y) + at.x;
  if constexpr (sizeof(T) == 1) {
    if (k.map.black == 0 && k.map.white == 255) return store(to, values);
  }
  store(to, convert<uint8_t>(mapped(k.map, values)));
}
CELLULAR_KERNEL(CopyPatches<uint8_t>);
CELLULAR_KERNEL(CopyPatches<uint16_t>);
CELLULAR_KERNEL(CopyPatches<float>);

using PatchRow = Vec<uint8_t>;

/// Whether all that is two or three pixels from each of those at `pixels` is near its ground.
LANE_FN Mask<1> is_open(const uint8_t* pixels, ptrdiff_t pitch, PatchRow ground) {
  PatchRow least = ground;
  PatchRow most = ground;
  for (int dy = -kPatchMargin; dy <= kPatchMargin; ++dy) {
    LANE_UNROLL for (int dx = -kPatchMargin; dx <= kPatchMargin; ++dx) {
      if (abs(dx) <= 1 && abs(dy) <= 1) continue;
      const PatchRow other = load(pixels + dy * pitch + dx);
      least = min(least, other);
      most = max(most, other);
    }
  }
  return max(ground - least, most - ground) <= PatchHistogram::kNear;
}

/// The sort of each pixel from `pixels` on.
LANE_FN PatchRow sorts_of(const uint8_t* pixels, ptrdiff_t pitch) {
  using Histogram = PatchHistogram;
  const PatchRow pixel = load(pixels);
  Array<PatchRow, 9> ring;
  LANE_UNROLL for (int i = 0; i < 9; ++i) {
    ring[i] = i == 4 ? PatchRow(255) : load(pixels + (i / 3 - 1) * pitch + i % 3 - 1);
  }
  const PatchRow ground = median_of_nine(ring);
  const PatchRow distance = apart(pixel, ground);

  // At the corners, and at the sides.
  Array<PatchRow, 2> strays{PatchRow(0), PatchRow(0)};
  PatchRow alike = 0;
  LANE_UNROLL for (int i = 0; i < 9; ++i) {
    if (i == 4) continue;
    strays[i % 2] -= all_bits<uint8_t>(apart(ring[i], ground) > Histogram::kStray);
    alike -= all_bits<uint8_t>(apart(ring[i], pixel) <= Histogram::kAlike);
  }
  const PatchRow all_strays = strays[0] + strays[1];

  const auto sort = [](int surroundings, int shade, int deviation_class) {
    return PatchRow(Histogram::sort_of(surroundings, shade, deviation_class));
  };
  const auto is_stroke = (distance >= Histogram::kFar) & (alike >= 2) & (all_strays <= 4);
  PatchRow around = select(is_stroke, sort(Histogram::stroke, 0, 0), sort(Histogram::busy, 0, 0));
  around = select((all_strays == 1) & (strays[1] == 1), sort(Histogram::one_stray, 0, 0), around);
  around = select(all_strays == 0,
                  keep(!is_open(pixels, pitch, ground), sort(Histogram::calm, 0, 0)), around);

  const PatchRow next = sort(0, 1, 0);
  const PatchRow shade = keep(ground > 0, next) + keep(ground >= Histogram::kNear, next) +
                         keep(ground >= Histogram::kFar, next) +
                         keep(ground > 255 - Histogram::kFar, next) +
                         keep(ground > 255 - Histogram::kNear, next) + keep(ground == 255, next);

  PatchRow deviation_class =
      select(distance < Histogram::kRemote, PatchRow(+Histogram::far), +Histogram::remote);
  deviation_class =
      select(distance < Histogram::kFar, PatchRow(+Histogram::between), deviation_class);
  deviation_class =
      select(distance < Histogram::kNear, PatchRow(+Histogram::near), deviation_class);
  deviation_class = select(pixel == 0, PatchRow(+Histogram::pepper), deviation_class);
  deviation_class = select(pixel == 255, PatchRow(+Histogram::salt), deviation_class);
  return around + shade + keep(distance > Histogram::kSame, deviation_class);
}

LANE_FN int alternation_of(const uint8_t* pixels) {
  constexpr uint64_t kEven = 0x55555555;
  const uint64_t falls = bits(sub_sat(load(pixels), load(pixels + 1)) > PatchHistogram::kAlike);
  const uint64_t rises = bits(sub_sat(load(pixels + 1), load(pixels)) > PatchHistogram::kAlike);
  return count_bits((falls & kEven) | (rises & ~kEven)) -
         count_bits((rises & kEven) | (falls & ~kEven));
}

LANE_FN void run(const CountPatches& k, Team team, CountPatches::Scratch& scratch) {
  const Plane<const uint8_t> patch = k.patches.layer(team.x);
  PatchHistogram& histogram = k.histograms[team.x];
  team.items(PatchHistogram::kSorts, [&](int sort) {
    put(&scratch.counts[0][sort], 0);
    put(&scratch.counts[1][sort], 0);
  });
  team.warps(k.height, [&](int y) {
    const uint8_t* const pixels = patch.row(y + kPatchMargin) + kPatchMargin;
    store(&scratch.sorts[y][0], sorts_of(pixels, patch.pitch));
    put(&scratch.alternation[y], alternation_of(pixels));
  });
  team.items(k.height, [&](int y) {
    const auto count = [&](int x) {
      team_add(&scratch.counts[x & 1][get(&scratch.sorts[y][x])], 1);
    };
    if (k.width == kPatchSide) {
      LANE_UNROLL for (int x = 0; x < kPatchSide; ++x) count(x);
    } else {
      for (int x = 0; x < k.width; ++x) count(x);
    }
  });
  team.items(PatchHistogram::kSorts, [&](int sort) {
    put(&histogram.of_sort[sort], get(&scratch.counts[0][sort]) + get(&scratch.counts[1][sort]));
  });
  team.items(2, [&](int first) {
    int total = 0;
    for (int y = first; y < k.height; y += 2) total += get(&scratch.alternation[y]);
    put(&histogram.alternation[first], total);
  });
}
CELLULAR_KERNEL(CountPatches);

}  // namespace cellular::LANE_LAYER
