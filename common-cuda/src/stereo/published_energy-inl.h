#pragma once

#include "dls/labelling-inl.h"
#include "stereo/energies.h"

namespace cellular::LANE_LAYER {

template <>
class Evaluator<PublishedStereo> {
 public:
  static constexpr bool kFitsBytes = false;

  LANE_FN Evaluator(const PublishedStereo& energy, int layer)
      : energy_(energy),
        own_(energy.features.colour_of(layer)),
        other_(energy.features.colour_of(1 - layer)),
        direction_(layer == 0 ? -1 : 1) {}

  LANE_FN int data(int x, int y, int label) const {
    const int match = clamp(x + direction_ * label, -2, own_.width + 1);
    return cost<int>(x, match, y, [](const uint8_t* p) -> int { return get(p); });
  }

  LANE_FN int edge(int /*x*/, int /*y*/, int /*way*/, int a, int b) const {
    return energy_.terms.weight * min(abs(a - b), energy_.longest_step());
  }

  // Relative to each pixel's cheapest candidate, so that only hopeless ones saturate.
  LANE_FN void gather(int x, int y, const Candidates& candidates, int count, uint8_t* costs) const {
    Array<Vec<int16_t>, kMaxCandidates> wide;
    Vec<int16_t> least = INT16_MAX;
    for (int i = 0; i < count; ++i) {
      const int match =
          clamp(x + direction_ * get(&candidates.label[i]), 1 - kLanes, own_.width - 1);
      const auto exact = cost<Vec<int32_t>>(
          x, match, y, [](const uint8_t* p) { return convert<int32_t>(load(p)); });
      least = min(least, wide[i] = convert<int16_t>(exact >> energy_.shift));
    }
    for (int i = 0; i < count; ++i)
      store(costs + i * Volume::kLabelPitch, convert<uint8_t>(wide[i] - least));
  }

 private:
  // The nearest whole number to the square root of a sum of three squared bytes.
  template <class Value>
  static LANE_FN Value rounded_root(Value square) {
    Value root = 0;
    for (int bit = 256; bit > 0; bit /= 2) {
      const Value trial = root + bit;
      root = root + (((trial * (trial - 1) - square) >> 31) & bit);
    }
    return root;
  }

  template <class Value, class Read>
  LANE_FN Value cost(int x, int match, int y, const Read& read) const {
    const auto over_channels = [&](const auto& f) { return f(0) + f(1) + f(2); };
    const auto difference = [&](int c, int dx, int dy) {
      const int row = dy == 0 ? y : clamp(y + dy, 0, own_.height - 1);
      return read(own_.layer(c).row(row) + x + dx) - read(other_.layer(c).row(row) + match + dx);
    };
    const DataCost kind = energy_.terms.data;
    if (kind == DataCost::squared || kind == DataCost::euclidean) {
      const Value square = over_channels([&](int c) {
        const Value gap = difference(c, 0, 0);
        return gap * gap;
      });
      return kind == DataCost::squared ? square : rounded_root(square);
    }
    const Value colours = over_channels([&](int c) { return abs(difference(c, 0, 0)); });
    if (kind == DataCost::absolute) return colours;
    const Value gradients = over_channels([&](int c) {
      return abs(difference(c, 1, 0) - difference(c, -1, 0)) +
             abs(difference(c, 0, 1) - difference(c, 0, -1));
    });
    const int percent = energy_.terms.gradient_percent;
    return hundredths(colours * (100 - percent) + gradients * percent + 50);
  }

  // Exact for all that `cost` can give it.
  static LANE_FN int hundredths(int value) { return value / 100; }
  static LANE_FN Vec<int32_t> hundredths(Vec<int32_t> value) {
    return convert<int32_t>(convert<float>(value) / 100.F);
  }

  const PublishedStereo& energy_;
  Plane<const uint8_t> own_;
  Plane<const uint8_t> other_;
  int direction_;
};
CELLULAR_LABELLING_KERNELS(PublishedStereo);

LANE_FN void run(const HintDisparities& k, Strip<uint8_t> at) {
  using Bytes = Strip<uint8_t>::Of<uint8_t>;
  const Plane<const uint8_t> own = k.features.colour_of(at.layer);
  const Plane<const uint8_t> other = k.features.colour_of(1 - at.layer);
  const Array<Bytes, 3> colour{at.load(own), at.load(own.layer(1)), at.load(own.layer(2))};
  Bytes least = 255;
  Bytes low = 0;
  Bytes high = 0;
  for (int i = 0; i <= k.highest - k.lowest; ++i) {
    const int match = at.x + (at.layer == 0 ? -1 : 1) * (k.lowest + i);
    const int start = clamp(match, -at.kWidth, own.width);
    Bytes cost = 0;
    LANE_UNROLL for (int c = 0; c < 3; ++c) {
      cost = add_sat(cost, apart(colour[c], load<at.kWidth>(other.layer(c).row(at.y) + start)));
    }
    const auto wins = (cost < least) & lanes_between<uint8_t, at.kWidth>(-match, own.width - match);
    least = select(wins, cost, least);
    low = select(wins, Bytes(i & 0xFF), low);
    high = select(wins, Bytes(i >> 8), high);
  }
  at.store(k.hints.layer(at.layer),
           convert<int16_t>(low) + (convert<int16_t>(high) << 8) + k.lowest);
}
CELLULAR_KERNEL(HintDisparities);

}  // namespace cellular::LANE_LAYER
