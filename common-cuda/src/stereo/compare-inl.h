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
    for_each_pair(grey, [&](int i, const uint8_t* before, const uint8_t* after) {
      const int rise = get(after + x) - get(before + x);
      rises_ |= static_cast<uint64_t>(rise > 0) << i;
      differs_ |= static_cast<uint64_t>(rise != 0) << i;
    });
  }

  /// Of the pairs that differ.
  LANE_FN int pairs() const { return count_bits(differs_); }

  /// How many more of those agree than disagree with the patches from `column` on, in the same
  /// rows.
  LANE_FN Vec<int16_t> scores(const Plane<const uint8_t>& grey, int column) const {
    Vec<uint8_t> total = kSide * kSide;
    for_each_pair(grey, [&](int i, const uint8_t* before, const uint8_t* after) {
      // A pair that does not differ compares a pixel with itself.
      const uint8_t* const other = (differs_ >> i & 1) != 0 ? before : after;
      const bool rises = (rises_ >> i & 1) != 0;
      const auto brighter = load((rises ? after : other) + column);
      const auto darker = load((rises ? other : after) + column);
      total += min(sub_sat(brighter, darker), 1) - min(sub_sat(darker, brighter), 1);
    });
    return convert<int16_t>(total) - kSide * kSide;
  }

 private:
  // A pair lies either side of its place: across and down in turn.
  template <class F>
  LANE_FN void for_each_pair(const Plane<const uint8_t>& grey, const F& f) const {
    for (int row = 0; row < kSide; ++row) {
      const auto line = [&](int dy) { return grey.clamped_row(y_ + row * spacing_ + dy); };
      const uint8_t* const above = line(-1);
      const uint8_t* const middle = line(0);
      const uint8_t* const below = line(1);
      LANE_UNROLL for (int i = 0; i < kSide; i += 2) {
        const int down = i + row % 2;
        const int across = down ^ 1;
        f(row * kSide + down, above + down * spacing_, below + down * spacing_);
        f(row * kSide + across, middle + across * spacing_ - 1, middle + across * spacing_ + 1);
      }
    }
  }

  int y_;
  int spacing_;
  uint64_t rises_ = 0;
  uint64_t differs_ = 0;
};

}  // namespace cellular::LANE_LAYER
