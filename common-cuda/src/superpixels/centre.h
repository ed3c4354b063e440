// The model of a superpixel, by which pixels are priced: an axis-aligned Gaussian in colour and
// position. A pixel's cost is its squared distance from the mean, in sigmas, plus a bias.
#pragma once

#include "runtime/plane.h"

namespace cellular {

// Sums over the pixels of each cluster or piece: what k-means and merging know of it.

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
  /// Up to this many of the mean weight, only the squares do, which no offer to merge uses.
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

/// One sigma, in the units whose squares are costs.
inline constexpr int kSigma = 16;
/// Colours are compared with this many bits of fraction.
inline constexpr int kColourBits = 7;

/// A difference counts as this much at most (5.6 sigmas), so that one odd channel does not decide
/// alone.
inline constexpr int kColourClip = 90;
/// The same for position, where it only keeps the sum of the terms from overflowing.
inline constexpr int kSpaceClip = 7 * kSigma;

/// Gains are for `mul_q15`, and turn a difference into units of kSigma.
struct alignas(16) Centre {
  Array<int16_t, kChannels> colour;
  Array<int16_t, kChannels> colour_gain;
  int16_t x;  ///< See `Scale`.
  int16_t y;
  int16_t space_gain;
  int16_t bias;    ///< The price of a wide model, which would otherwise win everything.
  int16_t window;  ///< How far away it competes in clustering, in pixels of that level.
};

/// Puts the pixels of one level of the pyramid into coordinates that all levels share, in which the
/// image's longer side nearly fills 15 bits.
struct Scale {
  int bits;  ///< A pixel's side is 2 to this power.

  CELLULAR_INLINE int middle_of(int pixel) const { return ((2 * pixel + 1) << bits) >> 1; }
};

/// What a fit needs beside the pixels.
struct CentrePrior {
  Scale scale;
  float spacing;        ///< Between superpixels at the mean density, in pixels.
  float colour_weight;  ///< At most 1.
  float space_weight;   ///< The sigmas that a superpixel's radius counts as.
  int largest_window;   ///< In pixels.
};

/// To within 0.01, for a value that is at least 1.
CELLULAR_INLINE float rough_log2(float value) {
  int32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) / 0x800000;
  return static_cast<float>((bits >> 23) - 127) + fraction + 0.347F * fraction * (1 - fraction);
}

/// `mean_weight` is that of the whole image.
CELLULAR_INLINE Centre fit_centre(const Moments& sums, float mean_weight,
                                  const CentrePrior& prior) {
  // The least sigma of a colour, in grey levels. Less lets noise draw the boundaries.
  constexpr float kNoise = 6;
  // The share of its own variance that widens a model, so that texture can stay in one piece.
  constexpr float kSpread = 0.65F;
  // The bias for each doubling of a colour's variance: 2.25 times what the likelihood would charge.
  constexpr float kBiasPerDoubling = 400;
  // In radii. A wider window finds long, thin shapes, and costs time.
  constexpr float kWindow = 1.5F;

  const auto to_int16 = [](float value) { return static_cast<int16_t>(min(value, INT16_MAX)); };
  constexpr float kUnitGain = kSigma << 15;
  const float each = 1 / sums.area;
  Centre centre{};
  float widening = 1;
  for (int c = 0; c < kChannels; ++c) {
    const float mean = sums.colour[c] * each;
    const float variance = kNoise * kNoise + kSpread * max(sums.squares[c] * each - mean * mean, 0);
    centre.colour[c] = to_int16(mean * (1 << kColourBits));
    centre.colour_gain[c] =
        to_int16(prior.colour_weight * (kUnitGain / (1 << kColourBits)) / square_root(variance));
    widening *= variance * (1 / (kNoise * kNoise));
  }
  centre.bias =
      to_int16(kBiasPerDoubling * prior.colour_weight * prior.colour_weight * rough_log2(widening));

  // Between the superpixel's own size and the size that the density asks for there.
  const float radius =
      (square_root(sums.area) + prior.spacing * square_root(mean_weight * sums.area / sums.mass)) /
      2;
  const auto pixel = static_cast<float>(1 << prior.scale.bits);
  centre.x = to_int16((sums.x * each + 0.5F) * pixel);
  centre.y = to_int16((sums.y * each + 0.5F) * pixel);
  centre.space_gain = to_int16(prior.space_weight * kUnitGain / (radius * pixel));
  centre.window = to_int16(clamp(kWindow * radius, 1, static_cast<float>(prior.largest_window)));
  return centre;
}

}  // namespace cellular
