// How stereo's kernels compare pixels and patches.
#pragma once

#include "imaging/frame-inl.h"
#include "stereo/features.h"

namespace cellular::LANE_LAYER {

using StripBytes = Strip<uint8_t>::Of<uint8_t>;

LANE_FN void store_colours(const Plane<uint8_t>& colour, Strip<uint8_t> at,
                           const Rgb<Strip<uint8_t>::kWidth>& rgb) {
  constexpr int kMargin = StereoFeatures::kMargin;
  at.store(colour, rgb.red, kMargin);
  at.store(colour.layer(1), rgb.green, kMargin);
  at.store(colour.layer(2), rgb.blue, kMargin);
  at.store(colour.layer(StereoFeatures::kGrey), mean(mean(rgb.red, rgb.blue), rgb.green), kMargin);
}

/// The largest difference between the channels of each pixel and of the one at (dx, dy).
template <class Widest>
LANE_FN auto colour_difference(const Plane<const uint8_t>& colour, Strip<Widest> at, int dx,
                               int dy) {
  const auto channel = [&](int c) {
    return apart(at.load(colour.layer(c)), at.load(colour.layer(c), dx, dy));
  };
  return max(max(channel(0), channel(1)), channel(2));
}

/// A quarter of that.
LANE_FN StripBytes colour_step(const Plane<const uint8_t>& colour, Strip<uint8_t> at, int dx,
                               int dy) {
  return colour_difference(colour, at, dx, dy) >> 2;
}

/// A patch of grey, as which of two pixels is the brighter at each of 8 by 8 places. No change of
/// exposure alters that. The planes need a margin of 1.
class SignPatch {
 public:
  static constexpr int kSide = 8;

  LANE_FN SignPatch(const Plane<const uint8_t>& grey, int x, int y, int spacing)
      : y_(y), spacing_(spacing) {
    for (int i = 0; i < kSide * kSide; ++i) {
      const int rise = get(beside(grey, i, 1) + x) - get(beside(grey, i, -1) + x);
      rises_ |= static_cast<uint64_t>(rise > 0) << i;
      differs_ |= static_cast<uint64_t>(rise != 0) << i;
    }
  }

  /// Of the pairs that differ.
  LANE_FN int pairs() const { return count_bits(differs_); }

  /// How many more of those agree than disagree with the patches from `column` on, in the same
  /// rows.
  LANE_FN Vec<int16_t> scores(const Plane<const uint8_t>& grey, int column) const {
    Vec<uint8_t> total = kSide * kSide;
    for_set_bits(differs_, [&](int i) {
      const int side = (rises_ >> i & 1) != 0 ? 1 : -1;
      const auto brighter = load(beside(grey, i, side) + column);
      const auto darker = load(beside(grey, i, -side) + column);
      total += min(sub_sat(brighter, darker), 1) - min(sub_sat(darker, brighter), 1);
    });
    return convert<int16_t>(total) - kSide * kSide;
  }

 private:
  // A pair lies either side of its place: across and down in turn.
  LANE_FN const uint8_t* beside(const Plane<const uint8_t>& grey, int i, int side) const {
    const int dx = (i + i / kSide) % 2;
    return grey.clamped_row(y_ + i / kSide * spacing_ + side * (1 - dx)) + i % kSide * spacing_ +
           side * dx;
  }

  int y_;
  int spacing_;
  uint64_t rises_ = 0;
  uint64_t differs_ = 0;
};

}  // namespace cellular::LANE_LAYER
