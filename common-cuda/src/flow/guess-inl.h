#pragma once

#include "flow/field.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// The guess for a pixel of `level`, in a layer of that level's field.
LANE_FN float guessed(const Guess& guess, int level, int x, int y, int layer) {
  constexpr float kLongestMotion = 32768;
  const int shift = level - guess.level;
  const auto centre = [&](int i, int side) { return min((2 * i + 1) << shift >> 1, side - 1); };
  const float* const row = guess.vectors.row(centre(y, guess.vectors.height));
  const float value = get(row + 2 * centre(x, guess.vectors.width) + layer % 2);
  // Files mark unknown flow by huge values; this also drops NaN.
  if (!(abs(value) <= kLongestMotion)) return 0;
  return (layer / 2 == guess.direction ? value : 0 - value) / static_cast<float>(1 << shift);
}

}  // namespace cellular::LANE_LAYER
