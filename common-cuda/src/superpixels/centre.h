// The model of a superpixel, by which pixels are priced: an axis-aligned Gaussian in colour and
// position. A pixel's cost is its squared distance from the mean, in sigmas, plus a bias.
#pragma once

#include "superpixels/tallies.h"

namespace cellular {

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
  float spacing;       ///< Between superpixels at the mean density, in pixels.
  float colour_pull;   ///< At most 1.
  float space_pull;    ///< The sigmas that a superpixel's radius counts as.
  int largest_window;  ///< In pixels.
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
  constexpr float kBiasForADoubling = 400;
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
        to_int16(prior.colour_pull * (kUnitGain / (1 << kColourBits)) / square_root(variance));
    widening *= variance * (1 / (kNoise * kNoise));
  }
  centre.bias =
      to_int16(kBiasForADoubling * prior.colour_pull * prior.colour_pull * rough_log2(widening));

  // Between the superpixel's own size and the size that the density asks for there.
  const float radius =
      (square_root(sums.area) + prior.spacing * square_root(mean_weight * sums.area / sums.mass)) /
      2;
  const auto pixel = static_cast<float>(1 << prior.scale.bits);
  centre.x = to_int16((sums.x * each + 0.5F) * pixel);
  centre.y = to_int16((sums.y * each + 0.5F) * pixel);
  centre.space_gain = to_int16(prior.space_pull * kUnitGain / (radius * pixel));
  centre.window = to_int16(clamp(kWindow * radius, 1, static_cast<float>(prior.largest_window)));
  return centre;
}

}  // namespace cellular
