// Sums over the pixels of each cluster or piece: what k-means and merging know of it.
#pragma once

#include "runtime/kernel.h"
#include "runtime/plane.h"

namespace cellular {

inline constexpr int kChannels = 3;

/// The winner of a pixel that has none.
inline constexpr int16_t kNoLabel = -1;

/// The pixels of a row that an item of a tallying team takes.
inline constexpr int kSpanWidth = 16;

/// What is clustered.
struct Samples {
  Plane<const uint8_t> colour;  ///< kChannels layers.
  Plane<const uint16_t> weights;
};

/// Sums over a set of pixels.
struct Moments {
  float area = 0;
  float mass = 0;  ///< Of the weights.
  float x = 0;
  float y = 0;
  Array<float, kChannels> colour{};
  Array<float, kChannels> squares{};

  CELLULAR_INLINE void operator+=(const Moments& other) {
    area += other.area;
    mass += other.mass;
    x += other.x;
    y += other.y;
    for (int c = 0; c < kChannels; ++c) {
      colour[c] += other.colour[c];
      squares[c] += other.squares[c];
    }
  }
};

/// The same as integers, which can be added in any order. Most share a word, to save additions.
struct PixelTally {
  /// Up to this many pixels, no half of a word overflows.
  static constexpr int kMostPixels = 1 << 16;
  /// Up to this many of the mean weight, only the squares do. Merging does not use those.
  static constexpr int kMostPixelsToMerge = (1 << 24) - 1;

  uint64_t area_and_mass;
  uint64_t x;
  uint64_t y;
  Array<uint64_t, kChannels> colour_and_squares;

  CELLULAR_INLINE Moments moments() const {
    const auto low = [](uint64_t word) { return static_cast<float>(static_cast<uint32_t>(word)); };
    const auto whole = [](uint64_t word) { return static_cast<float>(static_cast<int64_t>(word)); };
    Moments sums{low(area_and_mass), low(area_and_mass >> 32), whole(x), whole(y)};
    for (int c = 0; c < kChannels; ++c) {
      sums.colour[c] = low(colour_and_squares[c]);
      sums.squares[c] = low(colour_and_squares[c] >> 32);
    }
    return sums;
  }
};

/// Tallies the pixels of each of `count` neurons. The grid is one team, because a team adds without
/// locks on a CPU; it suits a small level of a pyramid.
struct TallyWinners {
  struct NoScratch {};
  using Shape = Teams<NoScratch, 32>;
  static constexpr int kRegisters = 64;
  Samples samples;
  Plane<const int16_t> winners;
  int count;
  PixelTally* tallies;
};

}  // namespace cellular
