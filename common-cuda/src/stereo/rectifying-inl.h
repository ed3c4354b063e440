#pragma once

#include "stereo/compare-inl.h"
#include "stereo/rectifying.h"

namespace cellular::LANE_LAYER {

using StripInts = Strip<uint8_t>::Of<int32_t>;

LANE_FN void run(const LayOutFrame& k, Strip<uint8_t> at) {
  const auto rgb = load_rgb(k.frame, at);
  at.store(k.to.blue, rgb.blue);
  if (k.to.red_green == nullptr) return;
  store_interleaved(k.to.red_green + 2 * (at.y * k.to.blue.pitch + at.x),
                    Array<StripBytes, 2>{rgb.red, rgb.green}, at.count);
}
CELLULAR_KERNEL(LayOutFrame);

// In units of a weight, and within the frame.
LANE_FN StripInts place_in_frame(const Plane<const int32_t>& axis, Strip<uint8_t> at, int side) {
  constexpr int kDropped = RectifyView::kFractionBits - RectifyView::kWeightBits;
  constexpr int kStep = 1 << RectifyView::kStepBits;
  const int32_t* const held = axis.row(at.y >> RectifyView::kStepBits) + at.x;
  const StripInts above = load<at.kWidth>(held);
  const StripInts below = load<at.kWidth>(held + axis.pitch);
  const StripInts place = above + (((below - above) * (at.y % kStep)) >> RectifyView::kStepBits);
  return clamp((place + (1 << kDropped) / 2) >> kDropped, 0,
               (side - 1) << RectifyView::kWeightBits);
}

LANE_FN void run(const RectifyView& k, Strip<uint8_t> at) {
  constexpr int kBits = RectifyView::kWeightBits;
  constexpr int kWhole = 1 << kBits;
  const Plane<uint8_t>& frame = k.from.blue;
  const StripInts x = place_in_frame(k.places, at, frame.width);
  const StripInts y = place_in_frame(k.places.layer(1), at, frame.height);
  const StripInts offset = (y >> kBits) * static_cast<int>(frame.pitch) + (x >> kBits);
  const StripInts right = x & (kWhole - 1);
  const StripInts left = kWhole - right;
  const StripInts down = y & (kWhole - 1);
  const auto blend = [&](StripInts upper_word, StripInts lower_word, StripInts weights) {
    const StripInts upper = dot4(upper_word, weights);
    const StripInts sum = (upper << kBits) + (dot4(lower_word, weights) - upper) * down;
    return convert<uint8_t>((sum + kWhole * kWhole / 2) >> (2 * kBits));
  };

  const StripBytes blue = blend(gather4(frame.data, offset),
                                gather4(frame.data + frame.pitch, offset), left | right << 8);
  if (k.from.red_green == nullptr) return store_colours(k.colour, at, {blue, blue, blue});
  const StripInts upper = gather4(k.from.red_green, offset << 1);
  const StripInts lower = gather4(k.from.red_green + 2 * frame.pitch, offset << 1);
  const StripInts of_red = left | right << 16;
  store_colours(k.colour, at,
                {blend(upper, lower, of_red), blend(upper, lower, of_red << 8), blue});
}
CELLULAR_KERNEL(RectifyView);

LANE_FN void run(const DrawRectified& k, Strip<uint8_t> at) {
  const StripBytes coverage = k.coverage ? at.load(k.coverage) : StripBytes(covered_in(0));
  const auto channel = [&](int c) {
    return keep((coverage & covered_in(0)) != 0, at.load(k.colour.layer(c)));
  };
  draw(k.picture, at, Rgb<at.kWidth>{channel(0), channel(1), channel(2)});
}
CELLULAR_KERNEL(DrawRectified);

LANE_FN void run(const FindCoveredPixels& k, Strip<uint8_t> at) {
  const StripInts sixteenths = convert<int32_t>(at.load(k.disparity)) << k.to_sixteenths;
  const StripInts match = clamp(at.columns() - ((sixteenths + 8) >> 4), 0, k.coverage.width - 1);
  const StripBytes at_match =
      convert<uint8_t>(gather4(k.coverage.row(at.y), match) & covered_in(1));
  at.store(k.is_covered, min(at_match, at.load(k.coverage) & covered_in(0)));
}
CELLULAR_KERNEL(FindCoveredPixels);

}  // namespace cellular::LANE_LAYER
