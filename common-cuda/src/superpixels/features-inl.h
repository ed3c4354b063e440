#pragma once

#include "imaging/frame-inl.h"
#include "superpixels/centre.h"
#include "superpixels/features.h"

namespace cellular::LANE_LAYER {

using Bytes = Strip<uint8_t>::Of<uint8_t>;

/// 128 + a - b, with small differences doubled and large ones halved. Most edges between objects
/// are faint in chroma, but vivid colours must not all be clipped to one.
LANE_FN Bytes chroma_of(Bytes a, Bytes b) {
  constexpr int kKnee = 48;  // The difference at which the slope changes.
  const auto compress = [&](Bytes step) { return min(add_sat(step, step), mean(step, 3 * kKnee)); };
  return sub_sat(add_sat(compress(sub_sat(a, b)), 128), compress(sub_sat(b, a)));
}

/// Steps count for half as much again in the darker half, and half as much in the lighter.
LANE_FN Bytes lift_shadows(Bytes luma) {
  return min(add_sat(luma, mean(luma, 0)), mean(luma, 255));
}

// A rough CIELAB, in bytes throughout.
LANE_FN void run(const ToOpponentColours& k, Strip<uint8_t> at) {
  const auto rgb = load_rgb(k.frame, at);
  const Bytes luma = mean(rgb.green, mean(rgb.red, mean(rgb.green, rgb.blue)));
  at.store(k.colour, lift_shadows(luma), 1);
  at.store(k.colour.layer(1), chroma_of(rgb.red, rgb.green), 1);
  at.store(k.colour.layer(2), chroma_of(mean(rgb.red, rgb.green), rgb.blue), 1);
}
CELLULAR_KERNEL(ToOpponentColours);

LANE_FN void run(const WeighGradient& k, Strip<int16_t> at) {
  // For each grey level of gradient. A typical photograph then has a mean weight near the unit.
  constexpr int kWeightPerLevel = 8;
  Strip<int16_t>::Of<int16_t> gradient = 0;
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    const auto change = [&](int dx, int dy) {
      const Plane<const uint8_t> channel = k.colour.layer(c);
      return convert<int16_t>(apart(at.load(channel, dx, dy), at.load(channel, -dx, -dy)));
    };
    gradient += change(1, 0) + change(0, 1);
  }
  const auto weight = clamp(gradient * kWeightPerLevel, kLeastWeight, kGreatestWeight);
  at.store(k.weights, as<uint16_t>(mul_q15(weight - kUnitWeight, k.share) + kUnitWeight));
}
CELLULAR_KERNEL(WeighGradient);

LANE_FN void run(const ReadBrightness& k, Strip<uint16_t> at) {
  if (k.frame.layout != Frame::Layout::words) {
    return at.store(k.brightness, convert<uint16_t>(load_luma(k.frame, at)));
  }
  const int values = k.frame.packing.values;
  const auto* const words =
      reinterpret_cast<const uint16_t*>(k.frame.planes[0].row(at.y)) + values * at.x;
  const auto luma = [](const auto& rgb) { return mean(mean(rgb[0], rgb[2]), rgb[1]); };
  at.store(k.brightness, values == 1   ? with_bytes_swapped_if(k.frame.swaps_bytes,
                                                               load<at.kWidth>(words, at.count))
                         : values == 3 ? luma(load_interleaved<3, at.kWidth>(words, at.count))
                                       : luma(load_interleaved<4, at.kWidth>(words, at.count)));
}
CELLULAR_KERNEL(ReadBrightness);

LANE_FN void run(const FillInvalid& k, Item row) {
  float before = -1;
  for (int x = 0, first = 0; x <= k.map.width; ++x) {
    const float value = x < k.map.width ? get(k.map.row(row.x) + x) : max(before, 0);
    if (!(value >= 0)) continue;
    for (; first < x; ++first)
      put(k.valid.row(row.x) + first, before < 0 ? value : min(before, value));
    if (x < k.map.width) put(k.valid.row(row.x) + first++, before = value);
  }
}
CELLULAR_KERNEL(FillInvalid);

// A pixel is the sum of kTaps by kTaps samples of its footprint, however large the map is.
LANE_FN void run(const StretchMap& k, Item at) {
  constexpr int kTaps = 4;
  const auto tap = [](int pixel, int index, float scale, int size) {
    const float position = (static_cast<float>(pixel * kTaps + index) + 0.5F) / kTaps * scale;
    return min(static_cast<int>(position), size - 1);
  };
  int64_t total = 0;
  for (int x = at.x * k.kColumns; x < min((at.x + 1) * k.kColumns, k.stretched.width); ++x) {
    int sum = 0;
    LANE_UNROLL for (int j = 0; j < kTaps; ++j) {
      const uint16_t* const row = k.map.row(tap(at.y, j, k.down, k.map.height));
      LANE_UNROLL for (int i = 0; i < kTaps; ++i) sum +=
          get(row + tap(x, i, k.across, k.map.width));
    }
    put(k.stretched.row(at.y) + x, static_cast<float>(sum));
    total += sum;
  }
  atomic_add(k.total, total);
}
CELLULAR_KERNEL(StretchMap);

LANE_FN void run(const WeighMap& k, Strip<float> at) {
  const auto total = static_cast<float>(max(get(k.total), 1));
  const float gain = kUnitWeight * static_cast<float>(k.weights.width * k.weights.height) / total;
  const auto difference = (at.load_exact(k.stretched) * gain - kUnitWeight) * k.contrast;
  const auto weight = clamp(difference + kUnitWeight, kLeastWeight, kGreatestWeight);
  at.store(k.weights, convert<uint16_t>(weight));
}
CELLULAR_KERNEL(WeighMap);

}  // namespace cellular::LANE_LAYER
