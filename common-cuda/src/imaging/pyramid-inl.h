#pragma once

#include "imaging/pyramid.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

using Words = Strip<uint16_t>::Of<uint16_t>;

struct PixelPairs {
  Words even;
  Words odd;
};

/// Pixels 2x and 2x + 1 of a row, for the columns x of the strip moved by dx.
LANE_FN PixelPairs load_pairs(const Plane<const uint8_t>& plane, Strip<uint16_t> at, int dx,
                              int y) {
  const auto* const pairs = reinterpret_cast<const uint16_t*>(plane.clamped_row(y));
  const Words both = load<at.kWidth>(pairs + at.x + dx);
  return {both & 0xFF, both >> 8};
}

LANE_FN void store_shifted(const Plane<uint8_t>& to, Strip<uint16_t> at, Words sum, int bits,
                           int margin) {
  const Words rounded = (sum + (1 << (bits - 1))) >> bits;
  at.store(to.layer(at.layer), convert<uint8_t>(as<int16_t>(rounded)), margin);
}

LANE_FN void run(const HalveBox& k, Strip<uint16_t> at) {
  const PixelPairs upper = load_pairs(k.from.layer(at.layer), at, 0, 2 * at.y);
  const PixelPairs lower = load_pairs(k.from.layer(at.layer), at, 0, 2 * at.y + 1);
  store_shifted(k.to, at, upper.even + upper.odd + lower.even + lower.odd, 2, k.margin);
}
CELLULAR_KERNEL(HalveBox);

LANE_FN void run(const HalveSmooth& k, Strip<uint16_t> at) {
  const Plane<const uint8_t> from = k.from.layer(at.layer);
  const auto across = [&](int dy) {
    const int y = 2 * at.y + dy;
    const PixelPairs middle = load_pairs(from, at, 0, y);
    return (middle.even + middle.odd) * 3 + load_pairs(from, at, -1, y).odd +
           load_pairs(from, at, 1, y).even;
  };
  store_shifted(k.to, at, (across(0) + across(1)) * 3 + across(-1) + across(2), 6, k.margin);
}
CELLULAR_KERNEL(HalveSmooth);

LANE_FN void run(const Soften& k, Strip<uint16_t> at) {
  const Plane<const uint8_t> from = k.from.layer(at.layer);
  const auto across = [&](int dy) {
    const auto pixel = [&](int dx) { return convert<uint16_t>(at.load(from, dx, dy)); };
    return pixel(0) * 6 + pixel(-1) + pixel(1);
  };
  store_shifted(k.to, at, across(0) * 6 + across(-1) + across(1), 6, k.margin);
}
CELLULAR_KERNEL(Soften);

}  // namespace cellular::LANE_LAYER
