// What superpixels are made from: the image's colours, and the weight of each pixel, which says how
// dense they should be there.
#pragma once

#include "imaging/frame.h"

namespace cellular {

/// Weights lie within a factor of 4 of this, which bounds both how far a centre must look and how
/// closely seeds can crowd.
inline constexpr int kUnitWeight = 256;
inline constexpr int kLeastWeight = kUnitWeight / 4;
inline constexpr int kGreatestWeight = kUnitWeight * 4;

/// Brightness, red against green, and yellow against blue, as three layers with a margin of 1.
struct ToOpponentColours {
  using Shape = Strips<uint8_t>;
  Frame frame;
  Plane<uint8_t> colour;
};

/// Mixes an even weight with one that rises with the gradient. `colour` needs a margin of 1.
struct WeighGradient {
  using Shape = Strips<int16_t>;
  Plane<const uint8_t> colour;
  int16_t share;  ///< Of the gradient, in 1/32768.
  Plane<uint16_t> weights;
};

/// A frame's brightness, with all of 16 bits. It has no floats.
struct ReadBrightness {
  using Shape = Strips<uint16_t>;
  Frame frame;
  Plane<uint16_t> brightness;
};

/// Stereo marks its invalid pixels by NaN and negative values. Each takes the lesser of the nearest
/// valid values on either side, or 0 if there is none. An item is a row.
struct FillInvalid {
  using Shape = Items<1000>;
  Plane<const float> map;
  Plane<float> valid;
};

/// Stretches a map over the image, and adds the result to `total`. An item takes kColumns pixels of
/// a row.
struct StretchMap {
  using Shape = Items<500>;
  static constexpr int kColumns = 4;
  Plane<const uint16_t> map;
  float across;  ///< Pixels of the map for each of `stretched`.
  float down;
  Plane<float> stretched;
  int64_t* total;
};

/// Weighs each pixel by its ratio to the mean.
struct WeighMap {
  using Shape = Strips<float>;
  Plane<const float> stretched;
  const int64_t* total;
  float contrast;  ///< Multiplies each weight's difference from the mean.
  Plane<uint16_t> weights;
};

}  // namespace cellular
